---
# A host that is down, or refuses sudo, belongs in the report too.
- name: Run the checks, and look for drift
  block:
    - name: Run the health checks
      gpunode.hpc.internal_inspect:
        step: examine
        options:
          asked: "{{ __host_report_asked }}"
          sources:
            exchange.c: "{{ lookup('ansible.builtin.file', role_path ~ '/../openmpi_cuda/files/exchange.c') }}"
            exchange.py: "{{ lookup('ansible.builtin.file', role_path ~ '/../openmpi_cuda/files/exchange.py') }}"
      check_mode: false
      ignore_unreachable: true
      register: __host_report_result
  rescue:
    - name: Record the cause
      ansible.builtin.set_fact:
        __host_report_result: "{{ ansible_failed_result }}"

- name: Reset the results of the feature checks
  ansible.builtin.set_fact:
    __host_report_roles: {}

- name: Check the features that the variables describe
  ansible.builtin.include_tasks: feature.yml
  loop: "{{ __host_report_asked.features if 'inspection' in __host_report_result else [] }}"
  loop_control:
    loop_var: __host_report_role

- name: Pass the results to the caller
  ansible.builtin.set_fact:
    __host_report_outcome:
      result: "{{ __host_report_result }}"
      roles: "{{ __host_report_roles }}"
      required: "{{ __host_report_asked.required }}"
      rules: "{{ __host_report_asked.rules }}"
