---
- name: Look for misspelt variables
  gpunode.hpc.variable_names:
    role: slurm_cluster

- name: Check before any change
  ansible.builtin.import_tasks: preflight.yml

- name: Set up Slurm and prove it
  ansible.builtin.import_tasks: converge.yml
