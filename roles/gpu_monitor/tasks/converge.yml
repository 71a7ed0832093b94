---
- name: Apply the changes to the sampler
  ansible.builtin.include_tasks: configure.yml
  when: gpu_monitor_plan.changes is truthy

- name: Show the summary of the sampler
  gpunode.hpc.internal_summary:
    plan: "{{ gpu_monitor_plan.summary }}"
    result: "{{ gpu_monitor_result if gpu_monitor_plan.changes is truthy else {'checks': []} }}"
  when: gpu_monitor_plan.summary is truthy
