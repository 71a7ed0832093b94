---
- name: Look for misspelt variables
  gpunode.hpc.internal_variable_names:

- name: Check the variables
  gpunode.hpc.internal_plan:
    planner: report.request.read
    inputs:
      given: "{{ __host_report_variables }}"
  register: __host_report_asked

- name: Require a folder for the report
  gpunode.hpc.internal_output:
    writer: report.output.write
    inputs:
      given_folder: "{{ host_report_dir }}"

- name: Examine the host
  ansible.builtin.import_tasks: examine.yml

# The first host that is still in the play writes the report for all hosts.
- name: Write the report
  gpunode.hpc.internal_output:
    writer: report.output.write
    inputs:
      outcomes: >-
        {{ dict(ansible_play_hosts_all
                | zip(ansible_play_hosts_all | map('extract', hostvars, '__host_report_outcome') | map('default', {}))) }}
      given_folder: "{{ host_report_dir }}"
  when: inventory_hostname == ansible_play_batch[0]
  register: __host_report_written

- name: Fail a host that does not work
  ansible.builtin.fail:
    msg: "Failed: {{ failures | unique | join(', ') }}. The table above has the evidence and the fix."
  vars:
    failures: "{{ hostvars[ansible_play_batch[0]].__host_report_written.failures[inventory_hostname] }}"
  when: failures is truthy
