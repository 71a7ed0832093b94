---
- name: Make each accelerated server schedule its own GPUs
  hosts: accelerated
  become: true
  roles:
    - gpunode.hpc.slurm_single_node
