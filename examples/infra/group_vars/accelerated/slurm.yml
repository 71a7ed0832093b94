---
munge_key: "{{ vault_munge_key }}"
slurm_single_node_reserved_memory_mib: 2G
slurm_single_node_partitions:
  - {name: short, MaxTime: "4:00:00"}
  - {name: long}
host_report_require: [slurm.job]
