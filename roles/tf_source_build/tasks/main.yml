---
- name: Look for misspelt variables
  gpunode.hpc.variable_names:
    role: tf_source_build

- name: Check before any change
  ansible.builtin.import_tasks: preflight.yml

- name: Build TensorFlow, install it and prove it
  ansible.builtin.import_tasks: converge.yml
