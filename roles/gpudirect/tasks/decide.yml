---
- name: Plan GPUDirect
  ansible.builtin.set_fact:
    __gpudirect_plan: "{{ __gpudirect_inputs | gpunode.hpc.plan('gpudirect') }}"

- name: Refuse what cannot work
  ansible.builtin.fail:
    msg: "{{ __gpudirect_plan.refusal }}"
  when: "'refusal' in __gpudirect_plan"
