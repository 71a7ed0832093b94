---
- name: Observe the host's own tools
  gpunode.hpc.toolchain_info:
    variables: "{{ __toolchain_variables }}"
  register: __toolchain_found

- name: Choose where each tool comes from
  ansible.builtin.set_fact:
    __toolchain_plan: "{{ __toolchain_inputs | gpunode.hpc.plan('toolchain') }}"

- name: Refuse what cannot work
  ansible.builtin.fail:
    msg: "{{ __toolchain_plan.refusal }}"
  when: "'refusal' in __toolchain_plan"
