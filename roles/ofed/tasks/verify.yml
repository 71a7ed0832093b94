---
- name: Gather facts and plan
  ansible.builtin.import_tasks: preflight.yml

- name: Check RDMA
  ansible.builtin.import_tasks: check.yml
  vars:
    __ofed_force: true
