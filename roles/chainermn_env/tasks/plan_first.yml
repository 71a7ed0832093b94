---
- name: Observe Python, CUDA and the environment
  gpunode.hpc.chainer_info:
    variables: "{{ __chainermn_env_variables }}"
  register: __chainermn_env_found

- name: Plan MPI, and mpi4py for this Python
  ansible.builtin.import_role:
    name: gpunode.hpc.openmpi_cuda
    tasks_from: plan_first
  vars:
    __openmpi_cuda_caller: "{{ __chainermn_env_of_mpi }}"

- name: Plan
  ansible.builtin.import_tasks: plan.yml
