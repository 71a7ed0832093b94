---
- name: Set up a host with a storage folder
  ansible.builtin.import_playbook: ../../playbooks/site.yml
  vars:
    storage_dir: /srv/data
    storage_shared_groups: [users]
