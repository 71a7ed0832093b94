---
namespace: gpunode
name: hpc
version: 0.3.0
readme: README.md
authors:
  - gpunode.hpc contributors
description: Takes a bare NVIDIA GPU server to a shared machine-learning host, and checks it with real jobs.
license:
  - GPL-3.0-or-later
tags: [linux, infrastructure, hpc, slurm, gpu, nvidia]
repository: https://example.org/gpunode/hpc
build_ignore:
  - ".*"
  - "*.tar.gz"
  - ansible.cfg
  - benchmarks
  - bin
  - collections
  - context
  - dist
  - examples
  - execution-environment.yml
  - gpunode-*
  - group_vars
  - host_vars
  - molecule
  - playbooks/collections
  - playbooks/group_vars
  - playbooks/host_vars
  - pyproject.toml
  - requirements
  - settings*
  - site.yml
  - tests
