---
- name: Choose the tools, and plan the wheel
  gpunode.hpc.internal_plan:
    planner: builds.plan_tensorflow
    inputs: "{{ __tf_source_build_inputs | combine(tree) }}"
  register: tf_source_build_plan
  vars:
    tree:
      facts: "{{ __tf_source_build_facts.content | default('') | b64decode }}"
