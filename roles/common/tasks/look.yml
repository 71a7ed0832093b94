---
- name: Look for GPUs
  gpunode.hpc.gpu_info:
    timeout: "{{ slurm_single_node_gpu_timeout | default(60) | int(60) | abs or 60 }}"
  register: common_gpus

- name: Look for RDMA adapters
  gpunode.hpc.rdma_info:
  register: __common_rdma

- name: Choose by what was found
  ansible.builtin.import_tasks: choose.yml
