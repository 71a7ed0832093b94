---
- name: Gather facts and plan
  ansible.builtin.import_tasks: plan_first.yml

- name: Check recipes, folders and disk space
  gpunode.hpc.build:
    packages: "{{ toolchain_plan.recipes }}"
  check_mode: true
  changed_when: false
  register: __toolchain_built
