---
# The playbook restore.yml sets common_controller on a cluster.
__backup_controller: "{{ common_controller | default(inventory_hostname, true) }}"
__backup_force: "{{ slurm_single_node_force | default(false) }}"
__backup_scratch: /var/backups/gpunode/.restore
