---
- name: Gather facts and plan
  ansible.builtin.import_tasks: plan_first.yml

- name: Check recipes, folders and disk space
  gpunode.hpc.build:
    packages: "{{ chainermn_env_plan.recipes }}"
  check_mode: true
  changed_when: false
  register: __chainermn_env_built

- name: List the conflicting packages
  ansible.builtin.debug:
    msg: "{{ chainermn_env_plan.changes }}"
  when: chainermn_env_plan.changes is truthy
