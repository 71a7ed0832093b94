---
- name: Back up the server every night
  hosts: gpunode
  become: true
  gather_facts: false
  roles:
    - role: gpunode.hpc.backup
      backup_keep: 2
      backup_host_dir: /srv/backups
