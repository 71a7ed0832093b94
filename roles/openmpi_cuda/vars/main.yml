---
# The packages that provide each program or header.
__openmpi_cuda_providers:
  Debian:
    gcc: [gcc, libc6-dev]
    g++: [g++]
    make: [make]
    perl: [perl]
    patch: [patch]
    ccache: [ccache]
    git: [git]
    autoreconf: [autoconf, automake]
    libtoolize: [libtool]
    flex: [flex]
    zlib.h: [zlib1g-dev]
    numa.h: [libnuma-dev]
    infiniband/verbs.h: [libibverbs-dev]
    rdma/rdma_cma.h: [librdmacm-dev]
    Python.h: [python3-dev]
  RedHat:
    gcc: [gcc, diffutils, findutils, file]
    g++: [gcc-c++]
    make: [make]
    perl: [perl]
    patch: [patch]
    git: [git-core]
    autoreconf: [autoconf, automake]
    libtoolize: [libtool]
    flex: [flex]
    zlib.h: [zlib-devel]
    numa.h: [numactl-devel]
    infiniband/verbs.h: [rdma-core-devel]
    rdma/rdma_cma.h: [rdma-core-devel]
    Python.h: [python3-devel]

__openmpi_cuda_variables:
  method: "{{ openmpi_cuda_method }}"
  version: "{{ openmpi_cuda_version }}"
  source: "{{ openmpi_cuda_source }}"
  patches: "{{ openmpi_cuda_patches }}"
  options: "{{ openmpi_cuda_options }}"
  env: "{{ openmpi_cuda_env }}"
  mca: "{{ openmpi_cuda_mca }}"
  toolkit: "{{ openmpi_cuda_toolkit }}"
  existing: "{{ openmpi_cuda_existing }}"
  ucx: "{{ openmpi_cuda_ucx }}"
  ucx_version: "{{ openmpi_cuda_ucx_version }}"
  ucx_source: "{{ openmpi_cuda_ucx_source }}"
  ucx_patches: "{{ openmpi_cuda_ucx_patches }}"
  ucx_options: "{{ openmpi_cuda_ucx_options }}"
  install_packages: "{{ openmpi_cuda_install_packages }}"
  pythons: "{{ openmpi_cuda_pythons }}"
  mpi4py_source: "{{ openmpi_cuda_mpi4py_source }}"
  prefix: "{{ gpunode_prefix | default('') }}"
  force_proof: "{{ gpunode_force_proof | default(false) }}"

__openmpi_cuda_slurm:
  prefix: "{{ slurm_single_node_prefix | default('') }}"
  config_dir: "{{ slurm_single_node_config_dir | default('') }}"
