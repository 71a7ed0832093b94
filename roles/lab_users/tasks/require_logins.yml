---
- name: Fail if a user cannot log in
  ansible.builtin.fail:
    msg: "{{ __lab_users_problems | join('\n') }}"
  vars:
    __lab_users_problems: "{{ lab_users_plan.problems | default([]) + lab_users_result.problems | default([]) }}"
  when: __lab_users_problems is truthy
