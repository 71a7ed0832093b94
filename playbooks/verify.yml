---
- name: Report whether the hosts work
  hosts: "{{ lookup('gpunode.hpc.targets', 'any') }}"
  become: true
  gather_facts: false
  roles:
    - gpunode.hpc.host_report
