---
platforms:
  - name: instance
    groups: [gpunode]
    standin_gpus: 2
