---
- name: Observe GPUs, adapters and the bus between them
  gpunode.hpc.gpudirect_info:
    done: "{{ __gpudirect_done }}"
    prefix: "{{ __gpudirect_variables.prefix }}"
    timeout: "{{ slurm_single_node_gpu_timeout | default(60) | int(60) | abs or 60 }}"
  register: __gpudirect_found

- name: Plan from that
  ansible.builtin.import_tasks: decide.yml
