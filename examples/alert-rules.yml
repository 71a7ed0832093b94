---
# Example alerts for the metrics of the role gpu_monitor. Add this file to rule_files in prometheus.yml.
groups:
  - name: gpunode
    rules:
      - alert: GpuOffline
        expr: gpunode_gpu_offline == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: GPU {{ $labels.gpu }} of {{ $labels.instance }} is offline. gpunode status gives the reason.

      - alert: NodeDrained
        expr: gpunode_node_drained == 1
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: No job starts on {{ $labels.instance }}, because it is drained or down. sinfo -R gives the reason.

      - alert: DiskFilling
        expr: gpunode_disk_filling == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The disk {{ $labels.mountpoint }} of {{ $labels.instance }} is nearly full. gpunode disk shows who uses it.

      - alert: GpuUsedOutsideSlurm
        expr: gpunode_gpu_outside_processes > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: A process that is in no job uses GPU {{ $labels.gpu }} of {{ $labels.instance }}.

      - alert: GpuIdleWhileJobsWait
        expr: gpunode_job_idle_seconds > 1800 and on (instance) gpunode_waiting_gpu_jobs > 0
        labels: {severity: warning}
        annotations:
          summary: Job {{ $labels.slurm_job }} has left GPU {{ $labels.gpu }} idle for 30 minutes, and other jobs wait.

      - alert: GpuHot
        expr: gpunode_gpu_temperature_celsius > 88
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: GPU {{ $labels.gpu }} of {{ $labels.instance }} is at {{ $value }} degrees Celsius.

      - alert: GpuSamplerNotWorking
        expr: time() - gpunode_sample_timestamp_seconds > 900 or gpunode_sampler_problems > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The GPUs of {{ $labels.instance }} are not being recorded. gpunode status gives the reason.
