---
- name: Set up Slurm with notifications
  hosts: gpunode
  become: true
  gather_facts: false
  vars_files: [vars/settings.yml]
  pre_tasks:
    - name: Add the mail program to Slurm's settings
      ansible.builtin.import_role:
        name: gpunode.hpc.notifications
        tasks_from: preflight
  roles:
    - gpunode.hpc.slurm_single_node
    - gpunode.hpc.gpu_monitor
    - gpunode.hpc.notifications
