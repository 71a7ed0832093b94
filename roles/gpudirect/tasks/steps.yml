---
- name: Take the steps that are left
  ansible.builtin.include_tasks: step.yml
  when:
    - gpudirect_plan.step is truthy
    - not ansible_check_mode
