---
- name: Gather facts about GPUs, memory, disks and tools
  gpunode.hpc.internal_software:
    step: tensorflow_facts
    options:
      variables: "{{ __tf_source_build_variables }}"
  register: __tf_source_build_found
