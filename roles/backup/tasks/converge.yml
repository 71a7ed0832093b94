---
- name: Change the timer for backups
  ansible.builtin.include_tasks: configure.yml
  when: backup_plan.changes is truthy

- name: Keep this run's settings for the backups, if they have changed
  gpunode.hpc.internal_output:
    writer: backup.settings.store
    inputs:
      digest: "{{ __backup_facts.backup.settings_digest }}"
  when: backup_plan.is_controller

- name: Show the summary of the backups
  gpunode.hpc.internal_summary:
    plan: "{{ backup_plan.summary }}"
    result: {checks: []}
  when: backup_plan.is_on or backup_plan.summary.notes is truthy
