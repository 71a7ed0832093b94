---
# A release overrides its family. The version serves only to preview a host that has no Slurm yet.
__slurm_single_node_systems:
  Debian:
    # Older Slurm loads PMIx by a name that only the development package provides.
    packages: [slurmctld, slurmd, slurmdbd, slurm-client, libpmix-dev, logrotate, dbus, iproute2]
    version: "24.11"
  Debian 12: {version: "22.05"}
  Debian 13:
    packages: [slurmctld, slurmd, slurmdbd, slurm-client, logrotate, dbus, iproute2]
  Ubuntu 22: {version: "21.08"}
  Ubuntu 24: {version: "23.11"}
  RedHat:
    packages: [slurm, slurm-slurmctld, slurm-slurmd, slurm-slurmdbd, logrotate, iproute]
    version: "22.05"
  AlmaLinux 9: &with_epel
    packages: [epel-release, slurm, slurm-slurmctld, slurm-slurmd, slurm-slurmdbd, logrotate, iproute]
  CentOS 9: *with_epel
  Rocky 9: *with_epel

__slurm_single_node_release: "{{ ansible_facts['distribution'] }} {{ ansible_facts['distribution_major_version'] }}"
__slurm_single_node_system: >-
  {{ __slurm_single_node_systems.get(ansible_facts['os_family'], {})
     | combine(__slurm_single_node_systems.get(__slurm_single_node_release, {})) }}

__slurm_single_node_inputs:
  variables:
    config: "{{ slurm_single_node_config }}"
    cgroup_config: "{{ slurm_single_node_cgroup_config }}"
    partitions: "{{ slurm_single_node_partitions }}"
    reserved_memory_mib: "{{ slurm_single_node_reserved_memory_mib }}"
    memory_policy: "{{ slurm_single_node_memory_policy }}"
    cpu_jobs: "{{ slurm_single_node_cpu_jobs }}"
    gpu_count: "{{ slurm_single_node_gpu_count }}"
    force: "{{ slurm_single_node_force }}"
    shards: "{{ slurm_single_node_shards }}"
    max_time: "{{ slurm_single_node_max_time }}"
    default_time: "{{ slurm_single_node_default_time }}"
    health_interval: "{{ slurm_single_node_health_interval }}"
    accounting: "{{ slurm_single_node_accounting }}"
    gpu_limit: "{{ slurm_single_node_gpu_limit }}"
    users: "{{ slurm_single_node_users }}"
    force_proof: "{{ gpunode_force_proof | default(false) }}"
    # Preflight has refused others' files by then, so any that appear are a package's examples.
    replace_config: "{{ __slurm_single_node_installed | default(slurm_single_node_replace_config) }}"
  gpu_info: "{{ __slurm_single_node_gpus }}"
  driver_coming: "{{ __slurm_single_node_driver_coming | default(false) }}"
  topology: "{{ __slurm_single_node_cpus.topology }}"
  host: "{{ __slurm_single_node_found.host }}"

# The filter bool would take y for false.
__slurm_single_node_with_munge: >-
  {{ slurm_single_node_manage_munge | string | trim | lower in ['true', 't', 'yes', 'y', 'on', '1'] }}

# The variables of a cluster's controller.
__slurm_single_node_leader: "{{ __slurm_single_node_controller | default({}) }}"

__slurm_single_node_cause: >-
  {{ __slurm_single_node_failure | default(__slurm_single_node_undo | default(''), true)
     or __slurm_single_node_proof.held | default('') }}
