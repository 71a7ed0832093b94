---
- name: Look for misspelt variables
  gpunode.hpc.variable_names:
    role: munge

- name: Check before any change
  ansible.builtin.import_tasks: preflight.yml

- name: Set up munge and prove it
  ansible.builtin.import_tasks: converge.yml
