---
- name: Gather facts, and plan every role
  ansible.builtin.import_tasks: plan.yml

- name: Ask before resetting variables that the last run set
  gpunode.hpc.internal_output:
    writer: dropped_settings.confirm
    inputs:
      known: "{{ __site_facts.settings }}"
  tags: always

- name: Set up the host
  ansible.builtin.import_tasks: converge.yml
  vars:
    __site_hardware_changes: >-
      {{ __site_hardware_changed is defined
         or (ofed_plan.changes | default([]) + nvidia_driver_plan.changes | default([])) is truthy }}
    __site_replanned: "{{ 'main' if __site_hardware_changes and not ansible_check_mode else 'converge' }}"
