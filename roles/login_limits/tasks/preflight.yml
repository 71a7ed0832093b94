---
- name: Gather facts about the limits for logins
  gpunode.hpc.internal_facts:
    parts: [login_limits]
    known: "{{ common_facts | default({}) }}"
  register: __login_limits_facts

- name: Plan the limits for logins
  gpunode.hpc.internal_plan:
    planner: logins.plan
    role: login_limits
    inputs:
      host: "{{ __login_limits_facts.login_limits }}"
      remove: "{{ __login_limits_remove | default(false) }}"
  register: login_limits_plan

- name: Show the planned changes to the limits for logins
  ansible.builtin.debug:
    msg: "{{ login_limits_plan.changes }}"
  changed_when: ansible_check_mode
  when: login_limits_plan.changes is truthy
