---
- name: Look for misspelt variables
  gpunode.hpc.internal_variable_names:
    role: chainermn_env

- name: Check the host and the variables before any change
  ansible.builtin.import_tasks: preflight.yml

- name: Ask before resetting variables that the last run set
  gpunode.hpc.internal_output:
    writer: dropped_settings.confirm
    inputs:
      roles: [chainermn_env, openmpi_cuda]
      prefix: "{{ openmpi_cuda_plan.prefix }}"

- name: Set up and check the environment
  ansible.builtin.import_tasks: converge.yml
