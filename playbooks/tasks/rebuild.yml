---
# The lab's users are planned only the second time, when the accounts have their earlier ids.
- name: Plan the host, so that a wrong setting is refused before the first change
  ansible.builtin.import_tasks: plan.yml
  vars:
    __site_accounts_pending: true

- name: Restore the accounts
  ansible.builtin.import_role:
    name: gpunode.hpc.backup
    tasks_from: restore_accounts
  when: __backup_restore_plan.resumes is defined

- name: Set up the hardware, Slurm and the features
  ansible.builtin.import_tasks: site.yml
  when: not ansible_check_mode
