---
- name: Take the snapshot for the host
  ansible.builtin.set_fact:
    __munge_found:
      host: "{{ __common_snapshot.munge }}"

- name: Plan from that
  ansible.builtin.import_tasks: decide.yml
