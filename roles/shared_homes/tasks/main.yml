---
- name: Look for misspelt variables
  gpunode.hpc.internal_variable_names:
    role: shared_homes

- name: Check the host and the variables before any change
  ansible.builtin.import_tasks: preflight.yml
  when: shared_homes_enabled not in [none, '']

- name: Ask before resetting variables that the last run set
  gpunode.hpc.internal_output:
    writer: dropped_settings.confirm
    inputs:
      roles: [shared_homes]

- name: Set up the shared homes
  ansible.builtin.import_tasks: converge.yml
  when: shared_homes_enabled not in [none, '']
