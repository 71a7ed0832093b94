---
- name: Observe
  ansible.builtin.import_tasks: observe.yml

- name: Plan from the table alone
  ansible.builtin.import_tasks: decide.yml
