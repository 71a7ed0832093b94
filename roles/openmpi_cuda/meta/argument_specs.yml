---
argument_specs:
  main:
    short_description: Build a CUDA-aware Open MPI with UCX, and bind mpi4py to it
    description: It builds from source, needs no root, and tests that two ranks exchange data.
    options: &options
      openmpi_cuda_method:
        type: str
        default: auto
        description: >-
          C(prebuilt) installs conda-forge's packages, and C(source) compiles Open MPI. C(auto) keeps what the prefix
          has. In a new prefix, it means C(prebuilt) unless another variable asks for a build.
      openmpi_cuda_version:
        type: raw
        default: "5"
        description: A release, or a series to get its newest known release. The series 5 gives 5.0.11, and 4.1 gives 4.1.8.
      openmpi_cuda_source:
        type: raw
        default: {}
        description: >-
          Another source than upstream's tarball, as C(url) and C(sha256), C(git) and C(ref), or C(folder). Give the
          full version too, unless the file's name has it.
      openmpi_cuda_patches:
        type: list
        elements: raw
        description: Patch files on the controller. If you give any, the role does not check for versions that are known not to build together.
      openmpi_cuda_options:
        type: list
        elements: str
        description: More arguments for configure. They come last, and so override ours.
      openmpi_cuda_env:
        type: raw
        default: {}
        description: Environment variables for the builds, such as CC or CFLAGS.
      openmpi_cuda_mca:
        type: raw
        default: {}
        description: Default MCA parameters; null drops one of ours. A change does not rebuild.
      openmpi_cuda_toolkit:
        type: str
        description: The CUDA toolkit's folder. If unset, it is searched for; C(none) gives an MPI without CUDA or UCX.
      openmpi_cuda_existing:
        type: raw
        default: true
        description: >-
          True uses a CUDA-aware Open MPI that is there and meets the request; a folder names it; false always builds.
      openmpi_cuda_ucx:
        type: raw
        default: true
        description: True builds UCX, false leaves it out, and a folder names one with CUDA support.
      openmpi_cuda_ucx_version:
        type: str
        description: A release or series of UCX. The default is 1.19.1.
      openmpi_cuda_ucx_source:
        type: raw
        default: {}
        description: As openmpi_cuda_source, for UCX.
      openmpi_cuda_ucx_patches:
        type: list
        elements: raw
        description: As openmpi_cuda_patches, for UCX.
      openmpi_cuda_ucx_options:
        type: list
        elements: str
        description: As openmpi_cuda_options, for UCX.
      openmpi_cuda_install_packages:
        type: raw
        default: true
        description: As root, install the compilers and headers that are missing.
      openmpi_cuda_pythons:
        type: list
        elements: str
        description: Interpreters and virtual environments that get mpi4py.
      openmpi_cuda_mpi4py_source:
        type: raw
        default: {}
        description: As openmpi_cuda_source, for mpi4py 4.
      gpunode_prefix: &shared {type: raw, description: See the role gpunode.hpc.common.}
      gpunode_mirror: *shared
      gpunode_downloads: *shared
      gpunode_controller_cache: *shared
      gpunode_build_cache: *shared
      gpunode_build_dir: *shared
      gpunode_build_jobs: *shared
      gpunode_build_ccache: *shared
      gpunode_force_proof: *shared
      gpunode_foreign_variables: *shared
      gpunode_proxy: *shared
      gpunode_no_proxy: *shared
  preflight:
    short_description: Check the host and the variables without changing anything
    options: *options
  converge:
    short_description: Apply and check what preflight planned
    options: {}
  verify:
    short_description: Check the MPI that these variables describe
    options: *options
