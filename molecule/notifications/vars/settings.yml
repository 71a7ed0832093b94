---
slurm_single_node_accounting: false
gpu_monitor_interval: 1
notifications_delay: 1
notifications_urls:
  - json://127.0.0.1:8025/admin/hunter2
  - mailto://127.0.0.1:2525?from=gpu@lab.example&to=admin@lab.example&+X-Key=hunter2
notifications_mail_url: mailto://127.0.0.1:2525?from=gpu@lab.example&to=admin@lab.example
