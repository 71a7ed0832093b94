---
- name: Look for misspelt variables
  gpunode.hpc.variable_names:
    role: openmpi_cuda

- name: Check before any change
  ansible.builtin.import_tasks: preflight.yml

- name: Set up MPI and prove it
  ansible.builtin.import_tasks: converge.yml
