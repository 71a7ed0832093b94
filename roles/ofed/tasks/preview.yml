---
- name: Take the snapshot for the host
  ansible.builtin.set_fact:
    __ofed_found:
      host: "{{ __common_snapshot.ofed }}"
    __ofed_done: []

- name: Plan from that
  ansible.builtin.import_tasks: decide.yml
