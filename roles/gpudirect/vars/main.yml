---
__gpudirect_variables:
  method: "{{ gpudirect_method }}"
  gdrcopy: "{{ gpudirect_gdrcopy }}"
  gdrcopy_version: "{{ gpudirect_gdrcopy_version }}"
  gdrcopy_source: "{{ gpudirect_gdrcopy_source }}"
  force_proof: "{{ gpunode_force_proof | default('') }}"
  prefix: "{{ gpunode_prefix | default('') }}"
