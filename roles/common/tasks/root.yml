---
- name: Look for misspelt variables
  ansible.builtin.import_tasks: main.yml

# Unlike other modules, this one explains how to fix a sudo error.
- name: Check for root access
  gpunode.hpc.internal_facts:
    parts: []

- name: Gather Ansible's facts
  ansible.builtin.import_tasks: facts.yml
