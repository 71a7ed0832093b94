---
argument_specs:
  main:
    short_description: Make one host a Slurm cluster that schedules its GPUs
    description: It writes the configuration from the detected hardware, starts the daemons, and runs a test job.
    options: &options
      slurm_single_node_config:
        type: raw
        default: {}
        description: >-
          A dictionary of slurm.conf keys that override ours, the node's own (C(RealMemory), C(Features)) included.
          C(null) drops a key.
      slurm_single_node_cgroup_config:
        type: raw
        default: {}
        description: A dictionary of cgroup.conf keys that override ours. C(null) drops a key.
      slurm_single_node_partitions:
        type: list
        elements: raw
        description: >-
          A list of partitions, each with a C(name) and any of Slurm's partition keys. The first is the default unless
          another says so. Empty gives one, named C(gpu), or C(cpu) on a host without GPUs.
      slurm_single_node_files:
        type: list
        elements: raw
        description: >-
          Your own files for Slurm's folder, such as a prolog, C(plugstack.conf) or C(job_submit.lua). Each entry has
          either C(src), a file on the controller, or C(name) and C(content). With C(include) set to true, slurm.conf
          includes the file. Each is text of at most 1 MiB.
      slurm_single_node_reserved_memory_mib:
        type: str
        description: The memory that is reserved for the system. If unset, it is a twentieth of the host's memory, at least 1 GiB and at most 32 GiB.
      slurm_single_node_memory_policy:
        type: str
        default: auto
        description: >-
          With C(flexible), a job gets a share of memory and CPUs for each GPU, unless it asks for something else. With
          C(per_gpu), Slurm's DefMemPerGPU and DefCpuPerGPU give that share. With C(per_node), every job gets one share
          of memory. C(auto) is C(flexible) on a new host, and otherwise keeps the host's policy.
      slurm_single_node_cpu_jobs:
        type: raw
        default: {}
        description: A dictionary of C(cores) and C(memory_mib), that limits all CPU-only jobs together.
      slurm_single_node_gpu_count:
        type: raw
        description: >-
          The number of GPUs that must be found, with or without MIG devices. Needed to go on with fewer than before, or
          with a broken driver.
      slurm_single_node_exclude_gpus:
        type: raw
        default: []
        description: A list of the GPUs that Slurm does not get, each by its index in nvidia-smi, its UUID or its PCI address.
      slurm_single_node_mig_layout:
        type: raw
        default: {}
        description: >-
          A dictionary from a GPU's index, UUID or PCI address to a list of MIG profiles, such as C(3g.40gb). An empty
          list turns MIG off. Other GPUs keep the layout that they have.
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
        description: How many shards each whole GPU has, for jobs that need only a part of one. Needs Slurm 22.05.
      slurm_single_node_max_time:
        type: str
        description: >-
          The time limit of every partition, as C(90m), C(12h), C(2d) or Slurm's C("2-12:00:00"). A job that asks for
          more is refused. A partition's own MaxTime wins.
      slurm_single_node_default_time:
        type: str
        description: The time limit of a job that names none.
      slurm_single_node_overtake_for:
        type: raw
        default: 4h
        description: >-
          How long later jobs may pass the first waiting job, before GPUs are kept for it. C(0) allows no passing, and
          C(unlimited) sets no bound.
      slurm_single_node_health_interval:
        type: raw
        default: 120
        description: Seconds between checks that the GPUs are there; 0 for none.
      slurm_single_node_require_empty_gpus:
        type: raw
        default: true
        description: Start no job on a GPU that a process outside Slurm uses. Turn it off to let them share a GPU.
      slurm_single_node_accounting:
        type: raw
        default: auto
        description: >-
          True runs slurmdbd on MariaDB, with fair share. C(auto) turns that on for a new host, and keeps the choice of
          a host that is in use.
      slurm_single_node_gpu_limit:
        type: raw
        description: The most GPUs that one user may hold at once. A larger job is refused. Needs accounting.
      slurm_single_node_user_gpu_limits:
        type: raw
        default: {}
        description: A dictionary from a user to the limit that this user has instead, a number or C(unlimited).
      slurm_single_node_queue_gpu_limits:
        type: raw
        default: {}
        description: >-
          A dictionary from a partition to the GPUs that one user may hold there, a number or C(unlimited). Jobs in such
          a partition do not count towards other limits.
      slurm_single_node_debug_queue:
        type: raw
        default: false
        description: >-
          True adds the partition C(debug), whose jobs start first and run for at most 30 minutes. A dictionary may give
          another C(name) and C(max_time).
      slurm_single_node_preemptible_queue:
        type: raw
        default: false
        description: >-
          True adds the partition C(preemptible), whose jobs use idle GPUs beyond a user's limit and are requeued when
          another job needs them. A dictionary may give another C(name), C(max_time), and C(grace_time) in seconds.
      slurm_single_node_users:
        type: list
        elements: str
        description: >-
          Users to register for accounting, beyond those that the host can list. Under a GPU limit, any other user is
          registered at their first job.
      slurm_single_node_replace_config:
        type: raw
        default: false
        description: Back up and replace files that this role did not write, or that were edited since.
      slurm_single_node_source:
        type: raw
        default: auto
        description: >-
          Where a host without Slurm gets it. C(distribution) installs the system's packages, and C(upstream) builds
          SchedMD's release. C(auto) builds on Ubuntu and Enterprise Linux. A dictionary with C(url) and C(sha256)
          builds that copy of the source. A host that has a Slurm keeps it until upgrade_slurm.yml runs.
      slurm_single_node_version:
        type: raw
        description: The version to build, in quotes. The default is the newest that the collection knows.
      slurm_single_node_upgrade_wait:
        type: raw
        default: 10080
        description: The number of minutes that upgrade_slurm.yml waits for jobs that would not survive the upgrade.
      slurm_single_node_prefix: &prefix
        type: path
        description: Use the Slurm (21.08 or newer) under this folder, and install no package.
      slurm_single_node_config_dir: &config_dir
        type: path
        description: Where the Slurm under a prefix keeps slurm.conf. The default is etc under the prefix.
      slurm_single_node_manage_munge:
        type: bool
        default: true
        description: Run the munge role too. Turn it off where something else provides munge.
      gpunode_force_proof: &shared {type: raw, description: See the role gpunode.hpc.common.}
      gpunode_foreign_variables: *shared
      gpunode_mirror: *shared
      gpunode_downloads: *shared
      gpunode_controller_cache: *shared
      gpunode_build_jobs: *shared
      gpunode_build_ccache: *shared
      gpunode_proxy: *shared
      gpunode_no_proxy: *shared
  preflight:
    short_description: Check the host and the variables without changing anything
    options: *options
  converge:
    short_description: Apply and check what preflight planned
    options: {}
  upgrade:
    short_description: Replace Slurm with a build of the current release, and keep its jobs and history
    options: *options
  rotate_key:
    short_description: Rotate the munge key, and lose no job
    options: {}
  uninstall:
    short_description: Remove Slurm, its accounting and munge
    options:
      gpunode_purge: *shared
  verify:
    short_description: Check Slurm with a job
    options:
      slurm_single_node_prefix: *prefix
      slurm_single_node_config_dir: *config_dir
