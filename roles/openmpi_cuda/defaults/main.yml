---
openmpi_cuda_method: auto
openmpi_cuda_version: "5"
openmpi_cuda_source: {}
openmpi_cuda_patches: []
openmpi_cuda_options: []
openmpi_cuda_env: {}
openmpi_cuda_mca: {}
openmpi_cuda_toolkit:
openmpi_cuda_existing: true
openmpi_cuda_ucx: true
openmpi_cuda_ucx_version:
openmpi_cuda_ucx_source: {}
openmpi_cuda_ucx_patches: []
openmpi_cuda_ucx_options: []
openmpi_cuda_install_packages: true
openmpi_cuda_pythons: []
openmpi_cuda_mpi4py_source: {}
