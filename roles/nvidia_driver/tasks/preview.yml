---
- name: Take the snapshot for the host
  ansible.builtin.set_fact:
    __nvidia_driver_found:
      host: "{{ __common_snapshot.nvidia_driver }}"
    __nvidia_driver_done: []

- name: Plan from that
  ansible.builtin.import_tasks: decide.yml
