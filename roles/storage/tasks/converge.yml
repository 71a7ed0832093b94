---
- name: Apply the changes to the storage folder
  ansible.builtin.include_tasks: configure.yml
  when: storage_plan.changes is truthy and not ansible_check_mode

- name: Show the summary of the storage folder
  gpunode.hpc.internal_summary:
    plan: "{{ storage_plan.summary }}"
    result: {checks: []}
  when: storage_plan.folder is truthy
