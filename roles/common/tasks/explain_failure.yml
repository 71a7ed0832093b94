---
# Import this in the rescue section after a command. common_fix tells the admin how to fix the failure.
- name: Stop with the command's output
  ansible.builtin.fail:
    msg: |-
      "{{ ansible_failed_task.name }}" failed with status {{ ansible_failed_result.rc | default('unknown') }}. {{ common_fix }}
      {{ __common_output }}
      {{ ansible_failed_result.stderr | default('') or ansible_failed_result.msg | default('') }}
  vars:
    __common_output: "{{ ansible_failed_result.stdout_lines[-20:] | default([]) | join('\n') }}"
