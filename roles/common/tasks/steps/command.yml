---
# A long one is detached, so that a lost connection does not leave it half done.
- name: Run {{ common_step.argv[0] }}
  ansible.builtin.command:
    argv: "{{ common_step.argv }}"
  async: "{{ 14400 if common_step.long else 0 }}"
  poll: 3
  register: __common_command
  changed_when: __common_command.rc | default(1) == 0
  failed_when: false

- name: Stop with the command's output
  ansible.builtin.fail:
    msg: |-
      This step failed with status {{ __common_status }}: {{ common_step.says }}. {{
        common_step.cures.get(__common_status | string, '') }} {{ common_step.cure }}
      {{ __common_output }}
      {{ __common_command.stderr | default('') or __common_command.msg | default('') }}
  vars:
    __common_status: "{{ __common_command.rc | default('unknown') }}"
    __common_output: "{{ __common_command.stdout_lines[-20:] | default([]) | join('\n') }}"
  when: __common_command is not changed
