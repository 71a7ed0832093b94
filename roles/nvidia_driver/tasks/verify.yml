---
- name: Gather facts and plan
  ansible.builtin.import_tasks: preflight.yml

- name: Check the driver
  ansible.builtin.import_tasks: check.yml
  vars:
    __nvidia_driver_force: true
