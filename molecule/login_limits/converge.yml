---
- name: Make logins give way to jobs
  hosts: gpunode
  become: true
  gather_facts: false
  roles:
    - gpunode.hpc.login_limits
