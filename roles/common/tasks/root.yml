---
- name: Look for misspelt variables
  ansible.builtin.import_tasks: main.yml

# This is the play's first task on the host. sudo's own error does not say how to fix it, so it is explained here.
- name: Become root
  block:
    - name: Find the distribution and its package manager
      ansible.builtin.setup:
        gather_subset: ["!all", "!min", distribution, pkg_mgr]
  rescue:
    - name: Fail if root access is missing
      ansible.builtin.fail:
        msg: >-
          This needs root and Python 3.8 or newer on {{ inventory_hostname }}. Run it as root, or as a
          user with sudo; add --ask-become-pass if sudo wants a password. The cause:
          {{ ansible_failed_result.module_stderr | default(ansible_failed_result.msg, true) }}
