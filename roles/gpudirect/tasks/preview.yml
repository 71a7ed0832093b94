---
- name: Take the snapshot for the host
  ansible.builtin.set_fact:
    __gpudirect_found:
      host: "{{ __common_snapshot.gpudirect }}"
    __gpudirect_done: []

- name: Plan from that
  ansible.builtin.import_tasks: decide.yml
  vars:
    __gpudirect_others_coming: "{{ __nvidia_driver_plan.driver_coming | default(false) }}"
