---
# The entry of a release, such as "debian 12", extends the entry of its distribution.
# `doca` is the release's folder in DOCA's repository.
__ofed_systems:
  debian: &debian
    user_space: [ibverbs-providers, ibverbs-utils, rdmacm-utils, infiniband-diags, perftest, libibverbs-dev, librdmacm-dev]
    host: [rdma-core, iproute2, kmod]
    installer: [perl]
    iso: [libarchive-tools]
  ubuntu: *debian
  rhel:
    user_space: [libibverbs, libibverbs-utils, librdmacm-utils, infiniband-diags, perftest, rdma-core-devel]
    host: [rdma-core, iproute, kmod]
    installer: [perl]
    iso: [bsdtar]
  debian 12: {doca: debian12}
  debian 13: {doca: debian13}
  ubuntu 22.04: {doca: ubuntu22.04}
  ubuntu 24.04: {doca: ubuntu24.04}
  rhel 9: {doca: rhel9}

__ofed_variables:
  source: "{{ ofed_source }}"
  doca_version: "{{ ofed_doca_version }}"
  repository: "{{ ofed_repository }}"
  installer: "{{ ofed_installer }}"
  installer_options: "{{ ofed_installer_options }}"
  user_space_only: "{{ ofed_user_space_only }}"
  update_firmware: "{{ ofed_update_firmware }}"
  allow_removals: "{{ ofed_allow_removals }}"
  allow_restart: "{{ ofed_allow_restart }}"
  subnet_manager: "{{ ofed_subnet_manager }}"
  allow_reboot: "{{ gpunode_allow_reboot | default('') }}"
  force_proof: "{{ gpunode_force_proof | default('') }}"
  prefix: "{{ gpunode_prefix | default('') }}"
  connection: "{{ ansible_connection }}"

# What the exit statuses of mlnxofedinstall mean.
__ofed_installer_errors:
  "2": It has no firmware for this adapter, as with cards from a server's maker. Unset ofed_update_firmware.
  "22": It does not know an option. Correct ofed_installer_options.
  "28": A disk is full. Make room in /tmp and /usr.
  "171": It found no adapter that it supports. Check the release notes for this card.
  "172": A prerequisite is missing, or the file is for another system.
  "173": The mst driver did not start. Look for its lines in dmesg.
  "174": Installed packages depend on the previous stack. Remove them.
