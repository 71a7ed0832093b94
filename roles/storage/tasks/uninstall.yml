---
- name: Plan the removal
  ansible.builtin.import_tasks: preflight.yml
  vars:
    __storage_remove: true

- name: Apply the plan
  ansible.builtin.import_tasks: converge.yml
