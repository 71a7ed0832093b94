---
- name: Find the environment that these variables describe
  ansible.builtin.import_tasks: preflight.yml

- name: Run the check
  ansible.builtin.import_tasks: use.yml
  vars:
    __chainermn_env_prove_only: true
