---
- name: Add the repository and its signing key
  gpunode.hpc.internal_packages:
    step: add_repository
    options: "{{ common_step.options }}"
