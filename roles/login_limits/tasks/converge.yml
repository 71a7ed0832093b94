---
- name: Change the limits for logins
  ansible.builtin.include_tasks: configure.yml
  when: login_limits_plan.changes is truthy
