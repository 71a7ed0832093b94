---
- name: Check the variables of the storage folder
  gpunode.hpc.internal_plan:
    planner: storage.read
    role: storage
    inputs:
      remove: "{{ __storage_remove | default(false) }}"
  register: __storage_asked

- name: Gather facts about the storage folder
  gpunode.hpc.internal_host:
    step: storage_facts
    options:
      folder: "{{ __storage_asked.folder }}"
      groups: "{{ __storage_asked.groups }}"
      needed: "{{ __storage_asked.packages }}"
      prefix: "{{ gpunode_prefix | default('/opt/gpunode', true) }}"
  register: __storage_facts

- name: Plan the storage folder
  gpunode.hpc.internal_plan:
    planner: storage.plan
    inputs:
      asked: "{{ __storage_asked }}"
      facts: "{{ __storage_facts.storage }}"
      new_groups: "{{ lab_users_plan.groups | default([]) }}"
  register: storage_plan

- name: Add the scripts that give each job its TMPDIR to Slurm
  ansible.builtin.set_fact:
    storage_slurm_contribution: "{{ storage_plan.contribution }}"

- name: Show the planned changes to the storage folder
  ansible.builtin.debug:
    msg: "{{ storage_plan.changes }}"
  changed_when: ansible_check_mode
  when: storage_plan.changes is truthy
