---
- name: Look for misspelt variables
  gpunode.hpc.internal_variable_names:
    role: notifications

- name: Check the variables before any change
  ansible.builtin.import_tasks: preflight.yml

# site.yml has asked already.
- name: Ask before resetting variables that the last run set
  gpunode.hpc.internal_output:
    writer: dropped_settings.confirm
    inputs:
      roles: [notifications]
  when: __site_phase is undefined

- name: Set up notifications
  ansible.builtin.include_tasks: converge.yml
  when: notifications_plan.is_on

- name: Remove notifications
  ansible.builtin.include_tasks: uninstall.yml
  when: not notifications_plan.is_on
