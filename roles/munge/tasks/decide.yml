---
- name: Plan munge
  ansible.builtin.set_fact:
    __munge_plan: "{{ {'host': __munge_found.host} | gpunode.hpc.plan('munge') }}"
    munge_socket: "{{ __munge_found.host.paths.socket }}"

- name: Refuse what cannot work
  ansible.builtin.fail:
    msg: "{{ __munge_plan.refusal }}"
  when: "'refusal' in __munge_plan"
