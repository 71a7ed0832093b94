---
- name: Look for misspelt variables
  gpunode.hpc.variable_names:

- name: Read the variables
  ansible.builtin.set_fact:
    __host_report_asked: "{{ {'given': __host_report_variables} | gpunode.hpc.plan('exam') }}"
    __host_report_roles: {}

- name: Refuse what cannot work
  ansible.builtin.fail:
    msg: "{{ __host_report_asked.refusal }}"
  when: "'refusal' in __host_report_asked"

- name: Require a folder for the report
  gpunode.hpc.report:
    folder: "{{ host_report_dir }}"

- name: Examine the host
  ansible.builtin.import_tasks: examine.yml

# The first host that is left does it for all.
- name: Write the report
  gpunode.hpc.report:
    outcomes: >-
      {{ dict(ansible_play_hosts_all
              | zip(ansible_play_hosts_all | map('extract', hostvars, '__host_report_outcome') | map('default', {}))) }}
    folder: "{{ host_report_dir }}"
  when: inventory_hostname == ansible_play_batch[0]
  register: __host_report_written

- name: Fail a host that does not work
  ansible.builtin.fail:
    msg: "Failed: {{ failures | unique | join(', ') }}. The table above has evidence and cure."
  vars:
    failures: "{{ hostvars[ansible_play_batch[0]].__host_report_written.failures[inventory_hostname] }}"
  when: failures is truthy
