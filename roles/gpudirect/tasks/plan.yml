---
- name: Gather facts about GPUDirect
  gpunode.hpc.internal_facts:
    parts: [gpudirect]
    known: "{{ common_facts | default({}) }}"
    offers: "{{ __gpudirect_offers | default(false) }}"
  register: __gpudirect_facts

- name: Plan GPUDirect
  gpunode.hpc.internal_plan:
    planner: gpudirect.plan.plan
    inputs:
      variables: "{{ __gpudirect_variables }}"
      host: "{{ __gpudirect_facts.gpudirect }}"
      others_coming: "{{ common_pending.changes | default(false) }}"
  register: gpudirect_plan
