---
- name: Gather facts about the driver
  gpunode.hpc.internal_facts:
    parts: [nvidia_driver]
    known: "{{ common_facts | default({}) }}"
    done: "{{ __nvidia_driver_done }}"
  register: __nvidia_driver_facts

- name: Plan the driver
  gpunode.hpc.internal_plan:
    planner: driver
    inputs: "{{ __nvidia_driver_inputs }}"
  register: nvidia_driver_plan
