---
argument_specs:
  main:
    short_description: Keep a working NVIDIA driver, or install one
    description: It also installs the fabric manager and optional CUDA libraries, and runs a CUDA kernel as a test.
    options: &options
      nvidia_driver_install:
        type: raw
        default: false
        description: Allow the role to install a driver if none works, and the fabric manager if it is missing.
      nvidia_driver_source:
        type: raw
        default: auto
        description: Where a new driver comes from. C(distribution) is the system's own repository, C(nvidia) is NVIDIA's CUDA repository, and C(auto) chooses.
      nvidia_driver_branch:
        type: str
        description: >-
          The first number of the driver's version, such as 580. If unset, a new driver has the source's default
          branch, and upgrade_driver.yml stays on the installed one.
      nvidia_driver_modules:
        type: raw
        default: auto
        description: "The kernel modules of a new driver: open, proprietary or auto."
      nvidia_driver_repository:
        type: raw
        default: {}
        description: Another address for NVIDIA's CUDA repository, with url, and key and fingerprint if those differ too.
      nvidia_driver_cuda_toolkit:
        type: raw
        default: false
        description: True for the CUDA that came with the driver, at most 13.0; or a version such as C("12.9").
      nvidia_driver_cudnn:
        type: raw
        default: false
        description: Install cuDNN 9 with its headers, for the CUDA version of the toolkit or the driver.
      nvidia_driver_nccl:
        type: raw
        default: false
        description: Install NCCL with its headers, and hold it against upgrades.
      nvidia_driver_container_toolkit:
        type: raw
        default: false
        description: >-
          Install the NVIDIA Container Toolkit. To tell Docker, run C(nvidia-ctk runtime configure) and restart it.
      nvidia_driver_hold:
        type: raw
        default: auto
        description: >-
          Hold the driver's packages against upgrades. C(auto) holds a driver that the collection has installed or
          upgraded, and true also one that was there before. False adds no holds.
      nvidia_driver_upgrade_wait:
        type: raw
        default: 10080
        description: The number of minutes that upgrade_driver.yml waits for a node's running jobs.
      gpunode_allow_reboot: &shared {type: raw, description: See the role gpunode.hpc.common.}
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
    short_description: Check the driver; change nothing
    options: *options
