---
- name: Capture the hosts, without their serials and addresses
  hosts: "{{ lookup('gpunode.hpc.targets', 'any') }}"
  become: true
  gather_facts: false
  tasks:
    - name: Look for misspelt variables
      gpunode.hpc.internal_variable_names:

    - name: Capture the host
      gpunode.hpc.internal_output:
        writer: preview.capture
