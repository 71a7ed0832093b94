---
- name: Observe and plan
  ansible.builtin.import_tasks: plan_first.yml

- name: Check recipes, folders and disk space
  gpunode.hpc.build:
    packages: "{{ __chainermn_env_plan.recipes }}"
  check_mode: true
  changed_when: false
  register: __chainermn_env_built

- name: Say what must give way
  ansible.builtin.debug:
    msg: "{{ __chainermn_env_plan.changes }}"
  when: __chainermn_env_plan.changes is truthy
