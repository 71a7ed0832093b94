---
- name: Gather facts about the host's own tools
  gpunode.hpc.internal_toolchain:
    step: facts
    options:
      variables: "{{ __toolchain_variables }}"
  register: __toolchain_found

- name: Choose where each tool comes from
  gpunode.hpc.internal_plan:
    planner: builds.plan_toolchain
    inputs: "{{ __toolchain_inputs }}"
  register: toolchain_plan
