---
- name: Install what the builds need
  ansible.builtin.include_tasks: install.yml
  when: openmpi_cuda_plan.packages is truthy

- name: Build UCX, Open MPI and mpi4py
  gpunode.hpc.build:
    packages: "{{ openmpi_cuda_plan.recipes }}"
  register: __openmpi_cuda_built

- name: Install mpi4py into each Python environment
  gpunode.hpc.internal_software:
    step: bind_mpi4py
    options:
      pythons: "{{ openmpi_cuda_plan.pythons }}"
      built: "{{ __openmpi_cuda_built.packages }}"
  register: __openmpi_cuda_bound
  when: openmpi_cuda_plan.pythons is truthy

- name: Run the check
  ansible.builtin.import_tasks: check.yml
  vars:
    __openmpi_cuda_force: "{{ __openmpi_cuda_built is changed or __openmpi_cuda_bound is changed }}"
