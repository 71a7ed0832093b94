---
- name: Gather facts about the service gpunode-notify
  gpunode.hpc.internal_host:
    step: notifier_facts
    options:
      systems: "{{ __notifications_systems }}"
  register: __notifications_facts

- name: Plan its packages and files
  gpunode.hpc.internal_plan:
    planner: notifications.files
    inputs:
      host: "{{ __notifications_facts.notifier }}"
      is_on: "{{ not __notifications_remove | default(false) }}"
  register: __notifications_files
