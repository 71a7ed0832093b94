---
argument_specs:
  main:
    short_description: Make one host a Slurm cluster that schedules its GPUs
    description: Runs preflight, then converge.
    options: &options
      slurm_single_node_config:
        type: raw
        default: {}
        description: >-
          A dictionary of slurm.conf keys that override ours, the node's own (RealMemory, Features)
          included. A null value drops the key.
      slurm_single_node_cgroup_config:
        type: raw
        default: {}
        description: The same for cgroup.conf.
      slurm_single_node_partitions:
        type: raw
        default: []
        description: >-
          A list of partitions, each a dictionary with a name and any of Slurm's partition keys. Empty
          gives one without a time limit, named gpu, or cpu on a host without GPUs.
      slurm_single_node_reserved_memory_mib:
        type: raw
        description: Memory kept from jobs. Unset, a twentieth, from 1 to 32 GiB.
      slurm_single_node_memory_policy:
        type: raw
        default: per_gpu
        description: >-
          With per_gpu a job gets a share of memory and CPUs for each GPU. With per_node only
          DefMemPerNode is set, so every job gets one share of memory.
      slurm_single_node_cpu_jobs:
        type: raw
        default: {}
        description: A dictionary of cores and memory_mib, to which all CPU-only jobs together are held.
      slurm_single_node_gpu_count:
        type: raw
        description: >-
          The number of GPUs to schedule; a run that finds another number stops. Needed to go on with
          fewer than before, or with a broken driver.
      slurm_single_node_gpu_timeout:
        type: raw
        default: 60
        description: Seconds to wait for nvidia-smi.
      slurm_single_node_force:
        type: raw
        default: false
        description: Make a change although it kills jobs or leaves state behind.
      slurm_single_node_shards:
        type: raw
        default: 0
        description: How many shards each whole GPU has, for jobs that need only a part of one.
      slurm_single_node_max_time:
        type: raw
        description: The time limit of every partition, such as 2d.
      slurm_single_node_default_time:
        type: raw
        description: The time limit of a job that names none.
      slurm_single_node_health_interval:
        type: raw
        default: 120
        description: Seconds between checks that the GPUs are there; 0 for none.
      slurm_single_node_accounting:
        type: raw
        default: auto
        description: Run slurmdbd on MariaDB, with fair share. By default, only where an earlier run did.
      slurm_single_node_gpu_limit:
        type: raw
        description: The most GPUs that one user may hold at once. Needs accounting.
      slurm_single_node_users:
        type: raw
        default: []
        description: Users to register for accounting, beyond those that the host can list.
      slurm_single_node_replace_config:
        type: raw
        default: false
        description: Back up and replace files that this role did not write, or that were edited since.
      slurm_single_node_prefix: &prefix
        type: raw
        description: Use the Slurm under this folder, and install no package.
      slurm_single_node_config_dir: &config_dir
        type: raw
        description: Where the Slurm under a prefix keeps slurm.conf. Unset, etc under the prefix.
      slurm_single_node_manage_munge:
        type: bool
        default: true
        description: Run the munge role too. Turn it off where something else provides munge.
  preflight:
    short_description: Observe, plan and refuse; change nothing
    options: *options
  converge:
    short_description: Apply what preflight planned, and prove it
    options: {}
  rotate_key:
    short_description: Give munge a new key, and lose no job
    options: {}
  uninstall:
    short_description: Remove Slurm, its accounting and munge
    options: {}
  verify:
    short_description: Prove Slurm with a job
    options:
      slurm_single_node_prefix: *prefix
      slurm_single_node_config_dir: *config_dir
