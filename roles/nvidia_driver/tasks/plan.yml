---
- name: Observe the driver
  gpunode.hpc.driver_info:
    done: "{{ __nvidia_driver_done }}"
    timeout: "{{ slurm_single_node_gpu_timeout | default(60) | int(60) | abs or 60 }}"
  register: __nvidia_driver_found

- name: Plan from that
  ansible.builtin.import_tasks: decide.yml
