---
- name: Gather facts about the command gpunode
  gpunode.hpc.internal_facts:
    parts: [gpunode_command]
  register: __gpunode_command_facts

- name: Plan the command gpunode
  ansible.builtin.import_tasks: plan.yml
  vars:
    common_facts: "{{ __gpunode_command_facts }}"
