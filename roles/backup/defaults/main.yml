---
backup_enabled: true
backup_keep: 7
backup_host_dir: /var/backups/gpunode
