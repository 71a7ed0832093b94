---
- name: Look for misspelt variables of any role
  gpunode.hpc.variable_names:
