---
- name: Back up the server, and fetch the archive
  hosts: "{{ lookup('gpunode.hpc.targets', 'any') }}"
  become: true
  gather_facts: false
  tasks:
    - name: Look for misspelt variables
      gpunode.hpc.internal_variable_names:

    - name: Make an archive on Slurm's controller, and fetch it
      ansible.builtin.import_role:
        name: gpunode.hpc.backup
        tasks_from: fetch
