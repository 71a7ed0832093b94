---
- name: Check the variables of notifications
  gpunode.hpc.internal_plan:
    planner: notifications.plan
    role: notifications
  register: notifications_plan

- name: Add the mail program to Slurm
  ansible.builtin.set_fact:
    notifications_slurm_contribution: "{{ notifications_plan.contribution }}"
