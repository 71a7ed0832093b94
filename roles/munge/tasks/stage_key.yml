---
# The first step of a rotation. common_key_host is the host that generates or receives the new key for all others.
- name: Stage the new key on the controller
  gpunode.hpc.internal_munge:
    step: stage
    prefix: "{{ munge_prefix }}"
    key: "{{ munge_key }}"
    key_from_file: "{{ __munge_key_from_file }}"
  when: common_key_host == inventory_hostname

- name: Read the new key
  ansible.builtin.slurp:
    src: "{{ common_facts.munge.paths['key-file'] }}.next"
  no_log: true
  when: common_key_host == inventory_hostname and not ansible_check_mode
  register: __munge_next_key

- name: Stage the new key on the other hosts
  gpunode.hpc.internal_munge:
    step: stage
    prefix: "{{ munge_prefix }}"
    key: "{{ hostvars[common_key_host].__munge_next_key.content }}"
  when: common_key_host != inventory_hostname and not ansible_check_mode
