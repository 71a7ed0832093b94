---
- name: Gather facts about CUDA, compilers and other MPIs
  gpunode.hpc.internal_software:
    step: mpi_facts
    options:
      variables: "{{ __openmpi_cuda_variables }}"
      slurm: "{{ __openmpi_cuda_slurm }}"
      wheels_for: "{{ common_mpi_request.wheels_for | default([]) }}"
  register: __openmpi_cuda_found

- name: Plan MPI
  gpunode.hpc.internal_plan:
    planner: builds.plan_mpi
    inputs:
      variables: "{{ __openmpi_cuda_variables }}"
      host: "{{ __openmpi_cuda_found.host }}"
      providers: "{{ __openmpi_cuda_providers.get(ansible_facts['os_family'], {}) }}"
      installed: "{{ __openmpi_cuda_installed | default(false) }}"
      caller: "{{ common_mpi_request | default({}) }}"
      toolkit_coming: "{{ common_pending.toolkit | default(false) }}"
      gathering: "{{ common_planning_only | default(false) }}"
  register: openmpi_cuda_plan
