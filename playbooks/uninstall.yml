---
- name: Uninstall Slurm from the hosts
  hosts: "{{ lookup('gpunode.hpc.targets', 'any') }}"
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Connect to the host as root
      ansible.builtin.import_role:
        name: gpunode.hpc.common
        tasks_from: root

    - name: Remove Slurm and munge
      ansible.builtin.import_role:
        name: gpunode.hpc.slurm_single_node
        tasks_from: uninstall

    - name: Remove the sampler
      ansible.builtin.import_role:
        name: gpunode.hpc.gpu_monitor
        tasks_from: uninstall

    - name: Let logins open the GPUs again
      ansible.builtin.import_role:
        name: gpunode.hpc.gpu_access
        tasks_from: uninstall

    - name: Stop sharing the homes
      ansible.builtin.import_role:
        name: gpunode.hpc.shared_homes
        tasks_from: uninstall

    - name: Remove the command apptainer
      ansible.builtin.import_role:
        name: gpunode.hpc.containers
        tasks_from: uninstall

    - name: Remove the record of the lab's users if gpunode_purge is set
      ansible.builtin.import_role:
        name: gpunode.hpc.lab_users
        tasks_from: uninstall
