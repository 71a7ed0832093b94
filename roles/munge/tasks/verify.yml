---
- name: Encode and decode a credential
  gpunode.hpc.internal_munge:
    step: check
    prefix: "{{ munge_prefix }}"
