---
- name: Plan the removal
  ansible.builtin.import_tasks: plan_files.yml
  vars:
    __notifications_remove: true

- name: Stop the service gpunode-notify, and delete the URLs and the messages that wait
  gpunode.hpc.internal_host:
    step: remove_notifier

- name: Remove Slurm's mail program and the service's unit
  ansible.builtin.import_role:
    name: gpunode.hpc.common
    tasks_from: files
  vars:
    common_plan: "{{ __notifications_files }}"
