---
- name: Check that an ordinary user's transfer completes
  gpunode.hpc.internal_hardware_check:
    step: check
    options:
      role: ofed
      wanted: "{{ ofed_plan.proof }}"
      force: "{{ __ofed_force | default(__ofed_changed is defined) }}"
      record: "{{ __ofed_facts.passed.ofed }}"
  register: ofed_result

- name: Show the summary of RDMA
  gpunode.hpc.internal_summary:
    plan: "{{ ofed_plan }}"
    result: "{{ ofed_result }}"
