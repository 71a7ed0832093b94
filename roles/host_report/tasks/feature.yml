---
- name: Prove one feature
  check_mode: false
  block:
    - name: Run its role's proof
      ansible.builtin.include_role:
        name: gpunode.hpc.{{ __host_report_role }}
        tasks_from: verify

    - name: Keep what it proved
      ansible.builtin.set_fact:
        __host_report_roles: >-
          {{ __host_report_roles
             | combine({__host_report_role: lookup('ansible.builtin.vars', '__' ~ __host_report_role ~ '_proof')}) }}
  rescue:
    - name: Keep why it failed
      ansible.builtin.set_fact:
        __host_report_roles: "{{ __host_report_roles | combine({__host_report_role: ansible_failed_result}) }}"
