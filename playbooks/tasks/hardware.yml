---
# RDMA comes first, because nvidia-peermem is built against it.
- name: RDMA
  ansible.builtin.include_role:
    name: gpunode.hpc.ofed
    tasks_from: "{{ __site_phase }}"
    apply: {tags: rdma}
  when: "'ofed' in __site_plan.hardware"
  tags: rdma

- name: NVIDIA's driver
  ansible.builtin.include_role:
    name: gpunode.hpc.nvidia_driver
    tasks_from: "{{ __site_phase }}"
    apply: {tags: driver}
  when: "'nvidia_driver' in __site_plan.hardware"
  tags: driver
