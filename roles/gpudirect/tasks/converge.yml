---
- name: Apply the plan
  ansible.builtin.import_tasks: steps.yml

- name: Check GPUDirect
  ansible.builtin.import_tasks: check.yml
