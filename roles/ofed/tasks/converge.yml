---
- name: Apply the plan
  ansible.builtin.import_tasks: steps.yml

- name: Check RDMA
  ansible.builtin.import_tasks: check.yml
