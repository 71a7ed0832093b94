---
- name: Gather facts about Apptainer
  gpunode.hpc.internal_host:
    step: apptainer_facts
    options:
      prefix: "{{ gpunode_prefix | default('') }}"
      systems: "{{ __containers_systems }}"
  register: __containers_facts

- name: Choose where Apptainer comes from
  gpunode.hpc.internal_plan:
    planner: lab.containers.plan
    inputs:
      facts: "{{ __containers_facts.containers }}"
      remove: "{{ __containers_remove | default(false) }}"
  register: containers_plan
