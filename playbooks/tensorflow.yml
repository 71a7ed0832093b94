---
# As root, or with --become, it installs for everyone; otherwise into the user's home folder.
- name: Build TensorFlow from source
  hosts: "{{ lookup('gpunode.hpc.targets') }}"
  gather_facts: false
  roles:
    - gpunode.hpc.common
    - gpunode.hpc.tf_source_build
