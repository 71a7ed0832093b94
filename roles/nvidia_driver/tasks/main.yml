---
- name: Look for misspelt variables
  gpunode.hpc.variable_names:
    role: nvidia_driver

- name: Check before any change
  ansible.builtin.import_tasks: preflight.yml

- name: Set up the driver and prove it
  ansible.builtin.import_tasks: converge.yml
