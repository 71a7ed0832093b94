---
- name: Gather facts about GPUs, memory, disks and tools
  gpunode.hpc.internal_tensorflow:
    step: facts
    options:
      variables: "{{ __tf_source_build_variables }}"
  register: __tf_source_build_found
