---
platforms:
  - name: instance
    groups: [gpunode]
provisioner:
  playbooks:
    prepare: ../shared/prepare_slurm.yml
scenario:
  test_sequence: [destroy, create, prepare, check, converge, idempotence, verify, destroy]
