---
- name: Look for misspelt variables of any role
  gpunode.hpc.internal_variable_names:
