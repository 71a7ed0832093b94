---
# The keys are ID_LIKE, ID, or ID and major version from /etc/os-release. A more specific entry overrides a general one.
# `version` is the Slurm release that the packages provide. It is used only until Slurm is installed.
# `for_build` has the packages that a build needs, each with a program or a file that shows that it is there.
__slurm_single_node_systems:
  debian:
    # Older Slurm loads PMIx by a name that only the development package provides.
    packages: [slurmctld, slurmd, slurmdbd, slurm-client, libpmix-dev, logrotate, dbus, iproute2]
    version: "24.11"
    # SchedMD's own packages, which conflict with the distribution's.
    other_families:
      slurm-smd: [slurm-smd-slurmctld, slurm-smd-slurmd, slurm-smd-slurmdbd, slurm-smd-client, logrotate, dbus, iproute2]
    for_build:
      gcc: gcc
      libc6-dev: /usr/include/stdio.h
      make: make
      perl: /usr/share/perl/*/File/Copy.pm
      pkg-config: pkg-config
      libmunge-dev: /usr/include/munge.h
      libdbus-1-dev: /usr/include/dbus-1.0/dbus/dbus.h
      libhwloc-dev: /usr/include/hwloc.h
      libnuma-dev: /usr/include/numa.h
      liblua5.4-dev: /usr/include/lua5.4/lua.h
      libjson-c-dev: /usr/include/json-c/json.h
      libpmix-dev: /usr/lib/*/pmix2/include/pmix.h
      libmariadb-dev: /usr/bin/m*_config
      logrotate: logrotate
      dbus: dbus-daemon
      iproute2: ip
  debian 12: {version: "22.05"}
  debian 13:
    packages: [slurmctld, slurmd, slurmdbd, slurm-client, logrotate, dbus, iproute2]
  ubuntu: {source: upstream}
  ubuntu 22: {version: "21.08"}
  ubuntu 24: {version: "23.11"}
  ubuntu 26: {version: "25.11"}
  fedora:
    packages: [slurm, slurm-slurmctld, slurm-slurmd, slurm-slurmdbd, logrotate, iproute]
    version: "22.05"
    for_build:
      gcc: gcc
      make: make
      perl-interpreter: perl
      pkgconf-pkg-config: pkg-config
      tar: tar
      munge-devel: /usr/include/munge.h
      dbus-devel: /usr/include/dbus-1.0/dbus/dbus.h
      hwloc-devel: /usr/include/hwloc.h
      numactl-devel: /usr/include/numa.h
      lua-devel: /usr/include/lua.h
      json-c-devel: /usr/include/json-c/json.h
      pmix-devel: /usr/include/pmix.h
      mariadb-connector-c-devel: /usr/bin/m*_config
      logrotate: logrotate
      iproute: ip
  rhel: {source: upstream}
  almalinux 9: &with_epel
    packages: [epel-release, slurm, slurm-slurmctld, slurm-slurmd, slurm-slurmdbd, logrotate, iproute]
  centos 9: *with_epel
  rocky 9: *with_epel
  almalinux 10: *with_epel
  centos 10: *with_epel
  rocky 10: *with_epel

# Enterprise Linux keeps several of the packages for a build in a repository that is off by default.
__slurm_single_node_header_repositories: [crb, "codeready-builder-for-rhel-*64-rpms", "ol*_codeready_builder"]

__slurm_single_node_install:
  prefix: "{{ slurm_single_node_prefix }}"
  config_dir: "{{ slurm_single_node_config_dir }}"

# The filter `bool` is not used, because it reads "y" as false.
__slurm_single_node_with_munge: >-
  {{ slurm_single_node_manage_munge | string | trim | lower in ['true', 't', 'yes', 'y', 'on', '1'] }}

# A single node is a cluster of one. The role slurm_cluster describes a larger one in common_cluster.
__slurm_single_node_controller: "{{ common_cluster.controller | default(inventory_hostname) }}"
__slurm_single_node_others: >-
  {{ ansible_play_hosts | reject('eq', inventory_hostname) | list if common_cluster is defined else [] }}

__slurm_single_node_controller_facts: "{{ hostvars[__slurm_single_node_controller].__slurm_single_node_facts.slurm }}"

__slurm_single_node_built: >-
  {{ __slurm_single_node_built_first.packages | default(__slurm_single_node_built_after.packages) }}

__slurm_single_node_restarted: >-
  {{ __slurm_single_node_controller_started.restarted | default(false)
     or __slurm_single_node_node_started.changed | default(false) }}
__slurm_single_node_contributors: "{{ query('varnames', '_slurm_contribution$') }}"

# Slurm's names for the hosts that are still in the play, and have not failed their check.
__slurm_single_node_node_names: >-
  {{ ansible_play_hosts | map('extract', hostvars) | rejectattr('__slurm_single_node_failure', 'defined')
     | map(attribute='__slurm_single_node_own.member.name') | list }}
