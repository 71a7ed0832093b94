---
argument_specs:
  main:
    short_description: Install an RDMA stack for InfiniBand and RoCE, and give IPoIB its addresses
    description: Runs preflight, then converge.
    options: &options
      ofed_source:
        type: raw
        default: auto
        description: rdma_core, doca_ofed or mlnx_ofed. auto keeps a stack of NVIDIA's, and is rdma_core otherwise.
      ofed_doca_version:
        type: raw
        description: The DOCA release. Unset, 3.2.3, or the one that is installed.
      ofed_repository:
        type: raw
        default: {}
        description: Another address for DOCA's repository, with url, and key and fingerprint if those differ too.
      ofed_installer:
        type: raw
        default: {}
        description: MLNX_OFED's tarball or ISO, with url and sha256.
      ofed_installer_options:
        type: raw
        default: []
        description: More arguments for mlnxofedinstall.
      ofed_user_space_only:
        type: raw
        default: auto
        description: Leave the kernel, limits and services alone. auto does so in a container.
      ofed_update_firmware:
        type: raw
        default: false
        description: Let the install of one of NVIDIA's stacks flash the adapters.
      ofed_allow_removals:
        type: raw
        default: false
        description: Let it remove packages that depend on the former stack.
      ofed_allow_restart:
        type: raw
        default: false
        description: Restart the RDMA stack to load new modules. It cuts every link on those adapters.
      ofed_subnet_manager:
        type: raw
        default: false
        description: Run OpenSM on this host.
      ofed_ipoib:
        type: raw
        default: []
        description: Entries with address or subnet, and optionally interface and mtu.
  preflight:
    short_description: Observe, plan and refuse; change nothing
    options: *options
  converge:
    short_description: Apply what preflight planned, and prove it
    options: {}
  verify:
    short_description: Prove RDMA; change nothing
    options: *options
