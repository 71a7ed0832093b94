---
slurm_single_node_config: {}
slurm_single_node_cgroup_config: {}
slurm_single_node_partitions: []
slurm_single_node_files: []
slurm_single_node_reserved_memory_mib:
slurm_single_node_memory_policy: auto
slurm_single_node_cpu_jobs: {}
slurm_single_node_gpu_count:
slurm_single_node_exclude_gpus: []
slurm_single_node_mig_layout: {}
slurm_single_node_gpu_timeout: 60
slurm_single_node_replace_config: false
slurm_single_node_source: auto
slurm_single_node_version:
slurm_single_node_upgrade_wait: 10080
slurm_single_node_prefix:
slurm_single_node_config_dir:
slurm_single_node_manage_munge: true
slurm_single_node_force: false
slurm_single_node_shards: 0
slurm_single_node_max_time:
slurm_single_node_default_time:
slurm_single_node_overtake_for: 4h
slurm_single_node_health_interval: 120
slurm_single_node_require_empty_gpus: true
slurm_single_node_accounting: auto
slurm_single_node_gpu_limit:
slurm_single_node_user_gpu_limits: {}
slurm_single_node_queue_gpu_limits: {}
slurm_single_node_debug_queue: false
slurm_single_node_preemptible_queue: false
slurm_single_node_users: []
