---
- name: Take Slurm off the hosts
  hosts: "{{ lookup('gpunode.hpc.targets', 'any') }}"
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Reach the host as root
      ansible.builtin.import_role:
        name: gpunode.hpc.common
        tasks_from: root

    - name: Remove Slurm and munge
      ansible.builtin.import_role:
        name: gpunode.hpc.slurm_single_node
        tasks_from: uninstall
