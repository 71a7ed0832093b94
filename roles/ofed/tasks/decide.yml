---
- name: Allot the IPoIB addresses
  ansible.builtin.include_tasks: allot.yml
  when: ofed_ipoib is truthy

- name: Plan RDMA
  ansible.builtin.set_fact:
    __ofed_plan: "{{ __ofed_inputs | gpunode.hpc.plan('ofed') }}"

- name: Refuse what cannot work
  ansible.builtin.fail:
    msg: "{{ __ofed_plan.refusal }}"
  when: "'refusal' in __ofed_plan"
