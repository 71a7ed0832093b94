---
- name: Observe GPUs, memory, disks and tools
  gpunode.hpc.tensorflow_info:
    variables: "{{ __tf_source_build_variables }}"
  register: __tf_source_build_found
