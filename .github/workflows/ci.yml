---
name: CI

"on":
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: |
            3.8
            3.13
            3.12
      - uses: actions/setup-go@v5
        with: {go-version: stable, cache: false}
      - run: go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.12
      - run: bin/test lint sanity unit page publishing

  scenarios:
    name: Scenarios on ${{ matrix.image }}
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        include:
          - {image: "debian:12", release: "12", more: nvidia_driver gpu_monitor gpu_access host_report lab_users}
          - {image: "debian:13", release: "13", more: nvidia_driver gpu_monitor gpu_access host_report lab_users}
          # The other scenarios install Debian's packages, or a stand-in for NVIDIA's repository for Debian.
          # These hosts build the current Slurm, in each scenario that needs one.
          - {image: "ubuntu:22.04"}
          - {image: "ubuntu:24.04"}
          - {image: "ubuntu:26.04"}
          - {image: "rockylinux/rockylinux:9"}
          - {image: "rockylinux/rockylinux:10"}
    env:
      GPUNODE_TEST_HOST: docker
      GPUNODE_TEST_IMAGE: ${{ matrix.image }}
      GPUNODE_TEST_RELEASE: ${{ matrix.release || '12' }}
      GPUNODE_TEST_SCENARIOS: default munge slurm_single_node slurm_cluster ofed gpudirect ${{ matrix.more }}
    steps:
      - uses: actions/checkout@v4
      - run: sudo apt-get update && sudo apt-get install -y apt-utils python3-venv
      - run: sudo --preserve-env bin/test scenarios

  long:
    name: ${{ matrix.suite }} in sandboxes
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        suite: [integration, lifecycle, upgrade, bazel]
    env:
      GPUNODE_TEST_HOST: sandbox
    steps:
      # The upgrade test checks out earlier releases.
      - uses: actions/checkout@v4
        with: {fetch-depth: 0}
      - uses: actions/setup-python@v5
        with:
          python-version: |
            3.13
            3.12
      - run: sudo --preserve-env env "PATH=$PATH" bin/test ${{ matrix.suite }}
