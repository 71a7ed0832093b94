---
- name: Gather facts about the driver
  gpunode.hpc.internal_facts:
    parts: [nvidia_driver]
    known: "{{ common_facts | default({}) }}"
    offers: "{{ __nvidia_driver_offers | default(false) }}"
  register: __nvidia_driver_facts

- name: Plan the driver
  gpunode.hpc.internal_plan:
    planner: driver.plan.plan
    inputs:
      variables: "{{ __nvidia_driver_variables }}"
      host: "{{ __nvidia_driver_facts.nvidia_driver }}"
      systems: "{{ __nvidia_driver_systems }}"
      upgrading: "{{ __nvidia_driver_upgrading | default(false) }}"
  register: nvidia_driver_plan
