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
          A dictionary of slurm.conf keys that override ours, the node's own (C(RealMemory), C(Features)) included.
          C(null) drops a key.
      slurm_single_node_cgroup_config:
        type: raw
        default: {}
        description: The same for cgroup.conf.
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
        description: Memory kept from jobs. Unset, a twentieth, from 1 to 32 GiB.
      slurm_single_node_memory_policy:
        type: str
        default: per_gpu
        description: >-
          With C(per_gpu) a job gets a share of memory and CPUs for each GPU. With C(per_node) only DefMemPerNode is
          set, so every job gets one share of memory.
      slurm_single_node_cpu_jobs:
        type: raw
        default: {}
        description: A dictionary of C(cores) and C(memory_mib), to which all CPU-only jobs together are held.
      slurm_single_node_gpu_count:
        type: raw
        description: >-
          The number of GPUs that must be found, with or without MIG devices. Needed to go on with fewer than before, or
          with a broken driver.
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
      slurm_single_node_health_interval:
        type: raw
        default: 120
        description: Seconds between checks that the GPUs are there; 0 for none.
      slurm_single_node_accounting:
        type: raw
        default: auto
        description: True runs slurmdbd on MariaDB, with fair share. C(auto) keeps what the last run left.
      slurm_single_node_gpu_limit:
        type: raw
        description: The most GPUs that one user may hold at once; further jobs wait. Needs accounting.
      slurm_single_node_users:
        type: list
        elements: str
        description: Users to register for accounting, beyond those that the host can list, as with LDAP.
      slurm_single_node_replace_config:
        type: raw
        default: false
        description: Back up and replace files that this role did not write, or that were edited since.
      slurm_single_node_prefix: &prefix
        type: path
        description: Use the Slurm (21.08 or newer) under this folder, and install no package.
      slurm_single_node_config_dir: &config_dir
        type: path
        description: Where the Slurm under a prefix keeps slurm.conf. Unset, etc under the prefix.
      slurm_single_node_manage_munge:
        type: bool
        default: true
        description: Run the munge role too. Turn it off where something else provides munge.
      gpunode_force_proof: &shared {type: raw, description: See the role gpunode.hpc.common.}
      gpunode_foreign_variables: *shared
  preflight:
    short_description: Check the host and the variables without changing anything
    options: *options
  converge:
    short_description: Apply and check what preflight planned
    options: {}
  rotate_key:
    short_description: Give munge a new key, and lose no job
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
