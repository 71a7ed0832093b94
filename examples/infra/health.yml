---
- name: Report whether they work
  hosts: accelerated
  become: true
  gather_facts: false
  roles:
    - gpunode.hpc.host_report
