---
argument_specs:
  main:
    short_description: Let RDMA adapters reach the GPUs' memory, and pair each GPU with its nearest one
    description: It chooses between DMA-BUF and nvidia-peermem, loads the modules, and tests a transfer into each GPU.
    options: &options
      gpudirect_method:
        type: raw
        default: auto
        description: C(dmabuf), C(peermem) or C(auto). A method that the host does not support is refused.
      gpudirect_gdrcopy:
        type: raw
        default: false
        description: >-
          Build GDRCopy's library and DKMS module, unless packages provide them. The next MPI build uses GDRCopy.
      gpudirect_gdrcopy_version:
        type: str
        description: The release of GDRCopy. The default is 2.5.2.
      gpudirect_gdrcopy_source:
        type: raw
        default: {}
        description: A source to use instead of upstream's tarball, with url and sha256, git and ref, or folder.
      gpunode_force_proof: &shared {type: raw, description: See the role gpunode.hpc.common.}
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
    short_description: Check GPUDirect; change nothing
    options: *options
