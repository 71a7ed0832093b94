---
- name: Give a fresh host the cluster's key
  hosts: gpunode
  become: true
  gather_facts: false
  roles:
    - role: gpunode.hpc.munge
      # Generated for each run, and the same in all of its steps.
      munge_key: "{{ lookup('ansible.builtin.password', molecule_ephemeral_directory ~ '/host/key', length=64) | b64encode }}"
