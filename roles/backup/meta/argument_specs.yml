---
argument_specs:
  main:
    short_description: Back up the server every night
    description: >-
      Sets up a timer on Slurm's controller, which saves the queue, accounting, records of use, the munge key, account
      ids and settings. Users' files are not included. It needs the command gpunode.
    options: &options
      backup_enabled:
        type: raw
        default: true
        description: Whether the timer runs. A host without systemd has no timer.
      backup_keep:
        type: raw
        default: 7
        description: How many archives the host keeps.
      backup_host_dir:
        type: path
        default: /var/backups/gpunode
        description: The host's folder for the archives, best on another disk. Only root may be able to write to it.
      gpunode_foreign_variables: {type: raw, description: See the role gpunode.hpc.common.}
  preflight:
    short_description: Check the host and the variables without changing anything
    options: *options
  converge:
    short_description: Apply what preflight planned
    options: {}
  uninstall:
    short_description: Remove the timer. The archives stay, unless gpunode_purge is set.
    options: {}
