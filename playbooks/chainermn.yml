---
# As root, or with --become, it installs for everyone; otherwise into the user's home folder.
- name: Give the host an environment in which ChainerMN trains
  hosts: "{{ lookup('gpunode.hpc.targets') }}"
  gather_facts: false
  roles:
    - gpunode.hpc.common
    - gpunode.hpc.chainermn_env
