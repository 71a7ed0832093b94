---
- name: Plan the command gpunode
  gpunode.hpc.internal_plan:
    planner: command.plan
    inputs:
      host: "{{ common_facts.gpunode_command }}"
  register: gpunode_command_plan

- name: Show the planned changes to the command gpunode
  ansible.builtin.debug:
    msg: "{{ gpunode_command_plan.changes }}"
  changed_when: ansible_check_mode
  when: gpunode_command_plan.changes is truthy
