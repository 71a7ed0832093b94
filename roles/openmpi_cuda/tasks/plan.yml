---
- name: Gather facts about CUDA, compilers and other MPIs
  gpunode.hpc.internal_mpi:
    step: facts
    options:
      variables: "{{ __openmpi_cuda_variables }}"
      slurm: "{{ __openmpi_cuda_slurm }}"
      wheels_for: "{{ common_mpi_request.wheels_for | default([]) }}"
  register: __openmpi_cuda_found

- name: Plan MPI
  gpunode.hpc.internal_plan:
    planner: builds.plan_mpi
    inputs: "{{ __openmpi_cuda_inputs }}"
  register: openmpi_cuda_plan
