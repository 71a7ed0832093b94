---
- name: Remove the command gpunode
  gpunode.hpc.internal_host:
    step: remove_command
  register: __gpunode_command_removal

- name: Show the removal of the command gpunode
  ansible.builtin.debug:
    msg: "{{ __gpunode_command_removal.changes }}"
  when: __gpunode_command_removal.changes is truthy
