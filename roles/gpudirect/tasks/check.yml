---
- name: Check that an adapter writes into a GPU
  gpunode.hpc.internal_hardware_check:
    step: check
    options:
      role: gpudirect
      wanted: "{{ gpudirect_plan.proof }}"
      force: "{{ __gpudirect_force | default(__gpudirect_changed is defined) }}"
      record: "{{ __gpudirect_facts.passed.gpudirect }}"
  register: gpudirect_result

- name: Show the summary of GPUDirect
  gpunode.hpc.internal_summary:
    plan: "{{ gpudirect_plan }}"
    result: "{{ gpudirect_result }}"
