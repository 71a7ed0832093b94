---
argument_specs:
  main:
    short_description: Give users and jobs room on the large disk
    description: >-
      Sets up private scratch folders with the users' caches, a temporary folder for each job, shared folders, quotas
      and the expiry of old files. It formats, remounts and moves nothing.
    options: &options
      storage_dir:
        type: raw
        description: A folder on a large local disk, such as C(/data). False turns the role off, and keeps all files.
      storage_shared_groups:
        type: raw
        default: []
        description: The groups that each get a folder for their data sets and models.
      storage_quota:
        type: raw
        description: How much each user may keep on that disk, such as C(500G). The file system must have quotas on.
      storage_user_quotas:
        type: raw
        default: {}
        description: Other sizes for single users, by name. A size may be C(unlimited).
      storage_expire_days:
        type: raw
        default: 0
        description: >-
          After this many days without use, a scratch file is listed in a warning to its owner, and a week later it is
          deleted. 0 keeps all files.
      gpunode_prefix: &shared {type: raw, description: See the role gpunode.hpc.common.}
      gpunode_foreign_variables: *shared
      gpunode_proxy: *shared
      gpunode_no_proxy: *shared
  preflight:
    short_description: Check the host and the variables, and hand the jobs' scripts to Slurm's role
    options: *options
  converge:
    short_description: Apply what preflight planned
    options: {}
  uninstall:
    short_description: Remove the role's settings and quotas, and keep the users' files
    options: {}
