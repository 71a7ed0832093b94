---
- name: Look for misspelt variables
  gpunode.hpc.internal_variable_names:
    role: lab_users

- name: Check the host and the variables before any change
  ansible.builtin.import_tasks: preflight.yml

- name: Set up the accounts
  ansible.builtin.import_tasks: converge.yml

- name: Check that every user can log in
  ansible.builtin.import_tasks: require_logins.yml
