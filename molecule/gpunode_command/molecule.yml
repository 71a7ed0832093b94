---
platforms:
  - name: instance
    groups: [gpunode]
