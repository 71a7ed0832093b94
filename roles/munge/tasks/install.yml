---
- name: Install munge's packages
  ansible.builtin.import_role:
    name: gpunode.hpc.common
    tasks_from: packages
  vars:
    common_packages: "{{ munge_plan.packages }}"

- name: Plan again for the installed munge
  ansible.builtin.import_tasks: plan.yml
  vars:
    __munge_earlier_key: "{{ munge_plan.key }}"
