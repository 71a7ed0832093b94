---
- name: Stop the sampler
  gpunode.hpc.internal_host:
    step: stop_sampler
  when: gpu_monitor_plan.stop

- name: Write or remove the sampler's settings and unit
  ansible.builtin.import_role:
    name: gpunode.hpc.common
    tasks_from: files
  vars:
    common_plan: "{{ gpu_monitor_plan }}"

- name: Start the sampler, and wait for its first sample
  gpunode.hpc.internal_host:
    step: start_sampler
  when: gpu_monitor_plan.start
  register: gpu_monitor_result
