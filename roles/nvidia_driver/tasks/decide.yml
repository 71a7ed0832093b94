---
- name: Plan the driver
  ansible.builtin.set_fact:
    __nvidia_driver_plan: "{{ __nvidia_driver_inputs | gpunode.hpc.plan('driver') }}"

- name: Refuse what cannot work
  ansible.builtin.fail:
    msg: "{{ __nvidia_driver_plan.refusal }}"
  when: "'refusal' in __nvidia_driver_plan"
