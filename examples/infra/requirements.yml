---
collections:
  - name: https://example.org/gpunode/hpc.git
    type: git
    version: HEAD  # Pin a tag or a commit.
