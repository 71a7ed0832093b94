---
- name: Plan the removal
  ansible.builtin.import_tasks: preflight.yml
  vars:
    __backup_remove: true

- name: Remove the timer for backups
  ansible.builtin.include_tasks: configure.yml
  when: backup_plan.changes is truthy

- name: Remove the records of the backups, and with gpunode_purge the archives
  gpunode.hpc.internal_backup:
    step: remove_backup_data
    options:
      folder: "{{ backup_plan.folder }}"
      purge: "{{ gpunode_purge | default(false) }}"
