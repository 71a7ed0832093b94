---
- name: Gather facts about Python, CUDA and the environment
  gpunode.hpc.internal_software:
    step: chainer_facts
    options:
      variables: "{{ __chainermn_env_variables }}"
  register: __chainermn_env_found

- name: Plan MPI, and mpi4py for this Python
  ansible.builtin.import_role:
    name: gpunode.hpc.openmpi_cuda
    tasks_from: plan_first
  vars:
    common_mpi_request: "{{ __chainermn_env_of_mpi }}"

- name: Plan
  ansible.builtin.import_tasks: plan.yml
