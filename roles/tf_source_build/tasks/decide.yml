---
- name: Choose the tools, and plan the wheel
  gpunode.hpc.internal_plan:
    planner: builds.plan_tensorflow
    inputs:
      variables: "{{ __tf_source_build_variables }}"
      host: "{{ __tf_source_build_found.host }}"
      facts: "{{ __tf_source_build_facts.content | default('') | b64decode }}"
  register: tf_source_build_plan
