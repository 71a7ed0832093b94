---
- name: Stop the timer for backups
  ansible.builtin.systemd_service:
    name: gpunode-backup.timer
    state: stopped
    enabled: false
  when: __backup_facts.backup.systemd and '/etc/systemd/system/gpunode-backup.timer' in backup_plan.obsolete

- name: Write or remove the timer and its service
  ansible.builtin.import_role:
    name: gpunode.hpc.common
    tasks_from: files
  vars:
    common_plan: "{{ backup_plan }}"

- name: Start the timer for backups
  ansible.builtin.systemd_service:
    name: gpunode-backup.timer
    state: started
    enabled: true
    daemon_reload: true
  when: backup_plan.is_on and not ansible_check_mode
