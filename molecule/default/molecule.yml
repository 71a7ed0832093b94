---
platforms:
  - name: instance
    groups: [gpunode]
    hostname: GPU-Lab1.Example.org
