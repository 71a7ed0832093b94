---
- name: Gather facts about the sampler
  gpunode.hpc.internal_facts:
    parts: [gpu_monitor]
    known: "{{ common_facts | default({}) }}"
  register: __gpu_monitor_facts

- name: Plan the sampler
  gpunode.hpc.internal_plan:
    planner: monitor.plan
    role: gpu_monitor
    inputs:
      facts: "{{ __gpu_monitor_facts }}"
      names_retention: "{{ 'gpu_monitor_retention_days' in hostvars[inventory_hostname] }}"
      remove: "{{ __gpu_monitor_remove | default(false) }}"
  register: gpu_monitor_plan

- name: Show the planned changes to the sampler
  ansible.builtin.debug:
    msg: "{{ gpu_monitor_plan.changes }}"
  changed_when: ansible_check_mode
  when: gpu_monitor_plan.changes is truthy
