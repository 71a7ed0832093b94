---
- name: Capture the hosts, without their serials and addresses
  hosts: "{{ lookup('gpunode.hpc.targets', 'any') }}"
  become: true
  gather_facts: false
  tasks:
    - name: Reach the host as root
      ansible.builtin.import_role:
        name: gpunode.hpc.common
        tasks_from: root

    - name: Know which packages the roles look for
      ansible.builtin.include_vars:
        file: ../roles/{{ item }}/vars/main.yml
      loop: [munge, slurm_single_node, ofed]

    - name: Capture it
      gpunode.hpc.snapshot:
        timeout: "{{ slurm_single_node_gpu_timeout | default(60) }}"
        munge_prefix: "{{ munge_prefix | default('') }}"
        munge_packages: "{{ __munge_packages }}"
        ofed_packages: "{{ __ofed_packages }}"
        slurm:
          prefix: "{{ slurm_single_node_prefix | default('') }}"
          config_dir: "{{ slurm_single_node_config_dir | default('') }}"
          packages: "{{ __slurm_single_node_system.packages | default([]) }}"
          expected_version: "{{ __slurm_single_node_system.version | default('0.0') }}"
