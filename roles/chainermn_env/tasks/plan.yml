---
- name: Plan the environment
  gpunode.hpc.internal_plan:
    planner: builds.plan_chainer
    inputs:
      variables: "{{ __chainermn_env_variables }}"
      host: "{{ __chainermn_env_found.host }}"
      mpi: "{{ openmpi_cuda_plan }}"
  register: chainermn_env_plan
