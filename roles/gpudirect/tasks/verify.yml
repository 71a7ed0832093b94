---
- name: Gather facts and plan
  ansible.builtin.import_tasks: preflight.yml

- name: Check GPUDirect
  ansible.builtin.import_tasks: check.yml
  vars:
    __gpudirect_force: true
