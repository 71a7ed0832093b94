---
- name: Look for misspelt variables
  gpunode.hpc.variable_names:
    role: chainermn_env

- name: Check before any change
  ansible.builtin.import_tasks: preflight.yml

- name: Set up the environment and prove it
  ansible.builtin.import_tasks: converge.yml
