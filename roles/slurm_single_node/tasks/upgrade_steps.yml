---
- name: Install the packages that the build needs
  ansible.builtin.import_role:
    name: gpunode.hpc.common
    tasks_from: packages
  vars:
    common_packages: "{{ __slurm_single_node_build.packages }}"
    common_more_repositories: "{{ __slurm_single_node_header_repositories }}"
  when: __slurm_single_node_build.packages is truthy

- name: Build every release before the first switch
  ansible.builtin.import_tasks: build.yml

- name: Switch from one release to the next
  block:
    - name: Switch to the next release, and check it
      ansible.builtin.include_tasks: upgrade_step.yml
      loop: "{{ __slurm_single_node_build.recipes | map(attribute='name') | list }}"
      loop_control:
        loop_var: __slurm_single_node_step
  always:
    - name: Let jobs start again
      gpunode.hpc.internal_slurm:
        step: end_upgrade
        slurm: "{{ __slurm_single_node_install }}"
      when: inventory_hostname == __slurm_single_node_controller

- name: Remove the packages that the build has replaced
  when: __slurm_single_node_build.replaced_packages is truthy
  block:
    - name: Check that no other software needs the packages
      gpunode.hpc.internal_slurm:
        step: replaced_packages
        slurm: "{{ __slurm_single_node_install }}"
        options:
          names: "{{ __slurm_single_node_build.replaced_packages }}"
      register: __slurm_single_node_replaced

    - name: Remove Slurm's packages
      ansible.builtin.package:
        name: "{{ __slurm_single_node_replaced.packages }}"
        state: absent
      when: __slurm_single_node_replaced.packages is truthy
  always:
    - name: Start the daemons that the removal has stopped
      gpunode.hpc.internal_slurm:
        step: recover_from_removal
        slurm: "{{ __slurm_single_node_install }}"

- name: Write the files that the packages provided, such as logrotate's rules
  ansible.builtin.include_tasks: main.yml
  when: __slurm_single_node_controller_facts.origin.packages is truthy
