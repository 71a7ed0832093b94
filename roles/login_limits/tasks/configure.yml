---
- name: Stop the service gpunode-logins
  gpunode.hpc.internal_host:
    step: stop_login_limits
  when: not login_limits_plan.is_on

- name: Write or remove the drop-ins for logind, logins, cron and at
  ansible.builtin.import_role:
    name: gpunode.hpc.common
    tasks_from: files
  vars:
    common_plan: "{{ login_limits_plan }}"

- name: Reload systemd and logind, and check the limits
  gpunode.hpc.internal_host:
    step: load_login_limits
    options:
      is_on: "{{ login_limits_plan.is_on }}"
  register: login_limits_result

- name: Show the summary of the limits for logins
  gpunode.hpc.internal_summary:
    plan: "{{ login_limits_plan.summary }}"
    result: "{{ login_limits_result }}"
  when: login_limits_plan.is_on
