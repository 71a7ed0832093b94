---
__toolchain_variables:
  name: "{{ toolchain_name }}"
  tools: "{{ toolchain_tools }}"
  prefix: "{{ gpunode_prefix | default('') }}"
  force_proof: "{{ gpunode_force_proof | default(false) }}"
