---
- name: Install the command on a host without Slurm
  hosts: gpunode
  become: true
  gather_facts: false
  roles:
    - gpunode.hpc.gpunode_command
