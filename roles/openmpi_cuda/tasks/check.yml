---
- name: Check that two ranks exchange data
  gpunode.hpc.internal_software:
    step: check_mpi
    options:
      planned: "{{ openmpi_cuda_plan }}"
      built: "{{ __openmpi_cuda_built.packages }}"
      slurm: "{{ __openmpi_cuda_slurm }}"
      force: "{{ __openmpi_cuda_force }}"
      sources:
        exchange.c: "{{ lookup('ansible.builtin.file', role_path ~ '/files/exchange.c') }}"
        exchange.py: "{{ lookup('ansible.builtin.file', role_path ~ '/files/exchange.py') }}"
  register: openmpi_cuda_result

- name: Show the summary
  gpunode.hpc.internal_summary:
    planner: builds.describe_mpi
    plan: "{{ openmpi_cuda_plan }}"
    built: "{{ __openmpi_cuda_built.packages }}"
    result: "{{ openmpi_cuda_result }}"
