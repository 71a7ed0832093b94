---
- name: Check that a CUDA kernel runs
  gpunode.hpc.internal_hardware_check:
    step: check
    options:
      role: nvidia_driver
      wanted: "{{ nvidia_driver_plan.proof }}"
      force: "{{ __nvidia_driver_force | default(__nvidia_driver_changed is defined) }}"
      record: "{{ __nvidia_driver_facts.passed.nvidia_driver }}"
  register: nvidia_driver_result

- name: Show the summary of the driver
  gpunode.hpc.internal_summary:
    plan: "{{ nvidia_driver_plan }}"
    result: "{{ nvidia_driver_result }}"
