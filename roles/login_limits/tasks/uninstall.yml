---
- name: Plan the removal
  ansible.builtin.import_tasks: preflight.yml
  vars:
    __login_limits_remove: true

- name: Apply the plan
  ansible.builtin.import_tasks: converge.yml
