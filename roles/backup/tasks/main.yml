---
- name: Look for misspelt variables
  gpunode.hpc.internal_variable_names:
    role: backup

- name: Check the host and the variables before any change
  ansible.builtin.import_tasks: preflight.yml

- name: Ask before resetting variables that the last run set
  gpunode.hpc.internal_output:
    writer: dropped_settings.confirm
    inputs:
      roles: [backup]

- name: Set up the backups
  ansible.builtin.import_tasks: converge.yml
