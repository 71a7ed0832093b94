---
- name: Gather facts
  ansible.builtin.import_tasks: observe.yml

- name: Plan from the table of known releases
  ansible.builtin.import_tasks: decide.yml
