---
- name: Run the main job on a host without GPUs, with no variables
  ansible.builtin.import_playbook: ../../site.yml
