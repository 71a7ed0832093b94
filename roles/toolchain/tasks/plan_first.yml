---
- name: Gather facts about the host's own tools
  gpunode.hpc.internal_software:
    step: toolchain_facts
    options:
      variables: "{{ __toolchain_variables }}"
  register: __toolchain_found

- name: Choose where each tool comes from
  gpunode.hpc.internal_plan:
    planner: builds.plan_toolchain
    inputs:
      variables: "{{ __toolchain_variables }}"
      host: "{{ __toolchain_found.host }}"
  register: toolchain_plan
