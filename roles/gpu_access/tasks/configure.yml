---
- name: Write or remove the systemd drop-ins for logins, cron and at
  ansible.builtin.import_role:
    name: gpunode.hpc.common
    tasks_from: files
  vars:
    common_plan: "{{ gpu_access_plan }}"

- name: Reload systemd, and try to open the GPUs as a login would
  gpunode.hpc.internal_host:
    step: load_rules
    options:
      fingerprint: "{{ gpu_access_plan.fingerprint }}"
  register: gpu_access_result
