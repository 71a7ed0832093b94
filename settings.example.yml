---
# Copy this file to settings.yml and remove the # in front of what you need. bin/setup reads settings.yml in every
# run, and git ignores it. The files roles/*/README.md list all variables.

# The lab's accounts. On a cluster, the controller can share their homes with the nodes.
# lab_users:
#   - name: ann
#     ssh_keys: "{{ lookup('file', '~/keys/ann.pub') }}"
# shared_homes_enabled: true

# Queues. The first is the default. Put times in quotes.
# slurm_single_node_partitions:
#   - {name: short, MaxTime: "4:00:00"}
#   - {name: long, MaxTime: "3-00:00:00"}

# The time limit of a job that does not ask for one.
# slurm_single_node_default_time: 1h

# How long later jobs may pass the first waiting job, before GPUs are kept for it.
# slurm_single_node_overtake_for: 12h

# Let one user hold at most four GPUs at once.
# slurm_single_node_gpu_limit: 4

# Exceptions to that limit, a queue for short tests, and a queue whose jobs use idle GPUs until other jobs need them.
# slurm_single_node_user_gpu_limits: {alice: 8}
# slurm_single_node_debug_queue: true
# slurm_single_node_preemptible_queue: true

# Let only jobs use the GPUs, and warn whoever leaves one idle.
# gpu_access_only_through_slurm: true
# gpu_monitor_idle_warn_after: 30m

# Get a message when a GPU fails, a node is drained or a disk fills. Each entry is an Apprise URL.
# notifications_urls: [ntfys://ntfy.example.org/TOPIC]

# Leave a GPU to the display or to a service.
# slurm_single_node_exclude_gpus: [0]

# Limit all jobs without GPUs to this part of the host.
# slurm_single_node_cpu_jobs: {cores: 4, memory_mib: 16G}

# Any other key of slurm.conf.
# slurm_single_node_config:
#   MaxArraySize: 10000

# Scratch folders, caches and each job's TMPDIR on the large disk.
# storage_dir: /data

# Install NVIDIA's driver if the host has none that works.
# nvidia_driver_install: true

# Software to set up after Slurm: any of containers, mpi, chainermn and tensorflow.
# gpunode_features: [mpi]
