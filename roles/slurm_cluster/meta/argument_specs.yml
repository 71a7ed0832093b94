---
argument_specs:
  main:
    short_description: Make a controller and its compute nodes one Slurm cluster
    description: The variables of slurm_single_node and munge apply.
    options: &options
      slurm_cluster_address:
        type: str
        description: The host's IPv4 address for Slurm. By default ansible_host, or that of its default route.
      slurm_cluster_local_users:
        type: raw
        default: []
        description: The controller's accounts that never run jobs, and that the nodes therefore need not have.
      gpunode_controller_group: &shared {type: raw, description: See the role gpunode.hpc.common.}
      gpunode_node_group: *shared
      gpunode_foreign_variables: *shared
      gpunode_proxy: *shared
      gpunode_no_proxy: *shared
  preflight:
    short_description: Check the host and the variables without changing anything
    options: *options
  converge:
    short_description: Apply and check what preflight planned
    options: {}
  upgrade:
    short_description: Replace Slurm on all hosts with a build of the current release
    options: *options
