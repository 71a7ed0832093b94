---
- name: Gather facts about munge
  gpunode.hpc.internal_facts:
    parts: [munge]
    known: "{{ __munge_known | default(common_facts) | default({}) }}"
  register: __munge_facts

- name: Plan munge
  gpunode.hpc.internal_plan:
    planner: munge.plan.plan
    role: munge
    inputs:
      munge: "{{ __munge_facts.munge }}"
      key_from_file: "{{ __munge_key_from_file }}"
      shared_digest: "{{ __munge_shared_digest | default('') }}"
      earlier_key: "{{ __munge_earlier_key | default({}) }}"
  register: munge_plan
