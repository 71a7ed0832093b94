---
- name: Observe the host
  ansible.builtin.import_tasks: survey.yml

- name: Check munge
  ansible.builtin.import_role:
    name: gpunode.hpc.munge
    tasks_from: preflight
  when: __slurm_single_node_with_munge

- name: Plan
  ansible.builtin.import_tasks: plan.yml

- name: Say what will change for Slurm
  ansible.builtin.debug:
    msg: "{{ __slurm_single_node_plan.changes }}"
  when: __slurm_single_node_plan.changes is truthy
