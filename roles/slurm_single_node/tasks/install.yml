---
- name: Install Slurm's packages
  when: slurm_single_node_plan.packages is truthy
  vars:
    common_more_repositories: "{{ __slurm_single_node_header_repositories }}"
  block:
    - name: Install all packages
      ansible.builtin.import_role:
        name: gpunode.hpc.common
        tasks_from: packages
      vars:
        common_packages: "{{ slurm_single_node_plan.packages }}"
  rescue:
    - name: Report that the packages could not be installed
      ansible.builtin.fail:
        msg: >-
          {{ ansible_failed_result.msg | default('') }}
          {{ ansible_failed_result.results | default([]) | selectattr('failed') | map(attribute='msg') | join(' ') }}
      when: slurm_single_node_plan.optional_packages is falsy

    - name: Go on without accounting
      ansible.builtin.set_fact:
        __slurm_single_node_database_failed: true

    - name: Install the packages that Slurm needs without accounting
      ansible.builtin.include_role:
        name: gpunode.hpc.common
        tasks_from: packages
      vars:
        common_packages: "{{ slurm_single_node_plan.packages | reject('in', slurm_single_node_plan.optional_packages) | list }}"
        common_packages_given_up: "{{ slurm_single_node_plan.optional_packages }}"

- name: Install a Slurm that is built from source
  when: __slurm_single_node_build.recipes | default([]) is truthy and not ansible_check_mode
  block:
    - name: Build Slurm
      ansible.builtin.import_tasks: build.yml

    - name: Select the new build
      ansible.builtin.set_fact:
        __slurm_single_node_next: "{{ __slurm_single_node_built.slurm.path }}"
      when: __slurm_single_node_facts.slurm.origin.is_to_build

- name: Plan the MIG devices, now that the driver runs
  ansible.builtin.include_tasks: replan.yml
  when: hostvars[__slurm_single_node_controller].__slurm_single_node_shared.awaits_driver

- name: Divide the GPUs into MIG devices
  gpunode.hpc.internal_slurm:
    step: divide_gpus
    slurm: "{{ __slurm_single_node_install }}"
    options:
      layouts: "{{ slurm_single_node_plan.new_mig_layouts }}"
      in_use: "{{ __slurm_single_node_facts.slurm.in_use }}"
      force: "{{ slurm_single_node_plan.force }}"
  when: slurm_single_node_plan.new_mig_layouts is truthy
  register: __slurm_single_node_divided

- name: Plan again
  ansible.builtin.import_tasks: replan.yml
