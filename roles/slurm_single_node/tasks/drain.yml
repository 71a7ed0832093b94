---
- name: Drain the node
  gpunode.hpc.internal_slurm:
    step: drain
    slurm: "{{ __slurm_single_node_install }}"

# Each attempt waits for a minute.
- name: Wait until the running jobs have ended
  gpunode.hpc.internal_slurm:
    step: await_jobs
    slurm: "{{ __slurm_single_node_install }}"
  register: __slurm_single_node_running
  until: __slurm_single_node_running.jobs | default([]) is falsy
  retries: "{{ [common_wait_minutes | int - 1, 1] | max }}"
  delay: 1
