---
- name: Install the new version of the command gpunode, and check that it starts
  gpunode.hpc.internal_host:
    step: install_command
    options:
      code: "{{ gpunode_command_plan.code }}"
  when: gpunode_command_plan.code is truthy

- name: Switch to that version by replacing the launcher
  ansible.builtin.import_role:
    name: gpunode.hpc.common
    tasks_from: files
  vars:
    common_plan: "{{ gpunode_command_plan }}"
