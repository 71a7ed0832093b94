---
- name: Observe munge
  gpunode.hpc.munge_info:
    prefix: "{{ munge_prefix }}"
    packages: "{{ __munge_packages }}"
  register: __munge_found

- name: Plan from that
  ansible.builtin.import_tasks: decide.yml
