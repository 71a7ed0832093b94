---
- name: Look for misspelt variables
  gpunode.hpc.variable_names:
    role: ofed

- name: Check before any change
  ansible.builtin.import_tasks: preflight.yml

- name: Set up RDMA and prove it
  ansible.builtin.import_tasks: converge.yml
