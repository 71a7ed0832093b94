---
- name: Look for misspelt variables
  gpunode.hpc.internal_variable_names:
    role: tf_source_build

- name: Check the host and the variables before any change
  ansible.builtin.import_tasks: preflight.yml

- name: Ask before resetting variables that the last run set
  gpunode.hpc.internal_output:
    writer: dropped_settings.confirm
    inputs:
      roles: [tf_source_build]
      prefix: "{{ __tf_source_build_found.host.toolchain.prefix }}"

- name: Set up and check TensorFlow
  ansible.builtin.import_tasks: converge.yml
