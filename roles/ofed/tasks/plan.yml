---
- name: Gather facts about RDMA
  gpunode.hpc.internal_facts:
    parts: [ofed]
    known: "{{ common_facts | default({}) }}"
    offers: "{{ __ofed_offers | default(false) }}"
  register: __ofed_facts

- name: Assign the IPoIB addresses
  ansible.builtin.include_tasks: allot.yml
  when: ofed_ipoib is truthy

- name: Plan RDMA
  gpunode.hpc.internal_plan:
    planner: ofed.plan.plan
    inputs:
      variables: "{{ __ofed_variables }}"
      host: "{{ __ofed_facts.ofed }}"
      systems: "{{ __ofed_systems }}"
      addresses: "{{ __ofed_allotted.addresses if ofed_ipoib else [] }}"
  register: ofed_plan
