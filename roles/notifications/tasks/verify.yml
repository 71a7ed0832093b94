---
- name: Check that notifications are delivered
  gpunode.hpc.internal_host:
    step: verify_notifier
  register: notifications_result
