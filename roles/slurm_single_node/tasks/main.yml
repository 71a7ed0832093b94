---
- name: Look for misspelt variables
  gpunode.hpc.variable_names:
    role: slurm_single_node

- name: Check before any change
  ansible.builtin.import_tasks: preflight.yml

- name: Set up Slurm and prove it
  ansible.builtin.import_tasks: converge.yml
