---
galaxy_info:
  author: gpunode.hpc contributors
  description: Backs up the queue, accounting, records, keys and settings of a Slurm server
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
  platforms:
    - {name: Debian, versions: [bookworm, trixie]}
    - {name: Ubuntu, versions: [jammy, noble]}
    - {name: EL, versions: ["9", "10"]}
dependencies: []
