---
- name: Plan the backups
  ansible.builtin.import_tasks: plan.yml

- name: Show the planned changes to the backups
  ansible.builtin.debug:
    msg: "{{ backup_plan.changes }}"
  changed_when: ansible_check_mode
  when: backup_plan.changes is truthy
