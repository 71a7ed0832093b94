---
- name: Find the distribution
  ansible.builtin.import_role:
    name: gpunode.hpc.common
    tasks_from: facts

- name: Gather facts and plan
  ansible.builtin.import_tasks: plan.yml
