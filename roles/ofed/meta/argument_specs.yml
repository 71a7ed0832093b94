---
argument_specs:
  main:
    short_description: Install an RDMA stack for InfiniBand and RoCE, and give IPoIB its addresses
    description: It installs rdma-core or one of NVIDIA's stacks, and tests a transfer as an ordinary user.
    options: &options
      ofed_source:
        type: raw
        default: auto
        description: >-
          C(rdma_core), C(doca_ofed) or C(mlnx_ofed). C(auto) keeps a stack of NVIDIA's, and is rdma_core otherwise.
      ofed_doca_version:
        type: str
        description: The DOCA release. The default is 3.2.3, or the one that is installed.
      ofed_repository:
        type: raw
        default: {}
        description: >-
          A mirror of DOCA's folder for this system, as C(url), with C(key) and C(fingerprint) if those differ too.
      ofed_installer:
        type: raw
        default: {}
        description: >-
          C(url) and C(sha256) of MLNX_OFED's tarball or ISO, under NVIDIA's name for it. C(gpunode_mirror) and
          C(gpunode_downloads) apply.
      ofed_installer_options:
        type: list
        elements: str
        description: More arguments for mlnxofedinstall, such as C(--hpc) or C(--add-kernel-support).
      ofed_user_space_only:
        type: raw
        default: auto
        description: Install libraries and tools only. C(auto) does so in a container.
      ofed_update_firmware:
        type: raw
        default: false
        description: Update the adapters' firmware while installing DOCA-OFED or MLNX_OFED.
      ofed_allow_removals:
        type: raw
        default: false
        description: Allow the install of one of NVIDIA's stacks to remove packages that depend on the previous stack.
      ofed_allow_restart:
        type: raw
        default: false
        description: >-
          Restart openibd to load new modules, unless a Slurm job runs. It cuts every link on those adapters, SSH and
          storage included. C(gpunode_allow_reboot) reboots instead.
      ofed_subnet_manager:
        type: raw
        default: false
        description: Run OpenSM on this host. A fabric needs one subnet manager, and a managed switch may have it.
      ofed_ipoib:
        type: list
        elements: raw
        description: The IPoIB interfaces to configure. Each entry has address or subnet, and optionally interface and mtu.
      gpunode_allow_reboot: &shared {type: raw, description: See the role gpunode.hpc.common.}
      gpunode_force_proof: *shared
      gpunode_prefix: *shared
      gpunode_mirror: *shared
      gpunode_downloads: *shared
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
    short_description: Check RDMA; change nothing
    options: *options
