---
- name: Gather facts
  ansible.builtin.import_tasks: gather.yml

- name: Check munge
  ansible.builtin.import_role:
    name: gpunode.hpc.munge
    tasks_from: preflight
    rolespec_validate: false
  vars:
    common_facts: "{{ __slurm_single_node_facts | default({}) }}"
  when: __slurm_single_node_with_munge
  tags: munge

- name: Check the command gpunode, which Slurm's hooks call
  ansible.builtin.import_role:
    name: gpunode.hpc.gpunode_command
    tasks_from: plan
    rolespec_validate: false
  vars:
    common_facts: "{{ __slurm_single_node_facts }}"

- name: Plan the changes to Slurm
  ansible.builtin.import_tasks: plan.yml

- name: Show the plan, and ask about dropped variables
  ansible.builtin.include_tasks: announce.yml
  when: slurm_single_node_plan.changes is truthy or common_cluster is defined
