---
- name: Look for misspelt variables
  gpunode.hpc.variable_names:
    role: toolchain

- name: Check before any change
  ansible.builtin.import_tasks: preflight.yml

- name: Provide the tools and prove them
  ansible.builtin.import_tasks: converge.yml
