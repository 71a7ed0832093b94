---
# The entry of a release, such as "debian 12", extends the entry of its distribution.
# `nvswitch` lists the kinds of NVSwitch that a source has the software for.
# `oldest_branch` is the first branch that has a package nvidia-driver-pinning-BRANCH.
# Each fingerprint matches the one that several public build scripts pin. Its last 8 digits are the key's file name.
__nvidia_driver_systems:
  debian:
    distribution:
      one_branch: true
      nvswitch: []
      open: [nvidia-open-kernel-dkms, nvidia-smi, libcuda1, nvidia-persistenced]
      proprietary: [nvidia-kernel-dkms, nvidia-smi, libcuda1, nvidia-persistenced]
    nvidia:
      oldest_branch: 570
      nvswitch: [bus, adapter]
      open: [nvidia-kernel-open-dkms, nvidia-driver-cuda, nvidia-persistenced]
      proprietary: [nvidia-kernel-dkms, nvidia-driver-cuda, nvidia-persistenced]
  debian 12:
    repository: {name: debian12, key: 3bf863cc.pub, fingerprint: EB693B3035CD5710E231E123A4B469963BF863CC}
    distribution: {branch: 535}
    nvidia: {branch: 580}
  debian 13:
    repository: {name: debian13, key: 8793F200.pub, fingerprint: 02182E60104FCDC26EAE1B8597A5D4CB8793F200}
    distribution: {branch: 550}
    nvidia: {branch: 595}
  ubuntu:
    repository: {key: 3bf863cc.pub, fingerprint: EB693B3035CD5710E231E123A4B469963BF863CC}
    distribution:
      branch: 580
      nvswitch: [bus]
      open: ["nvidia-headless-{branch}-server-open", "nvidia-utils-{branch}-server"]
      proprietary: ["nvidia-headless-{branch}-server", "nvidia-utils-{branch}-server"]
    nvidia:
      branch: 580
      oldest_branch: 570
      nvswitch: [bus, adapter]
      open: [nvidia-open]
      proprietary: [cuda-drivers]
  ubuntu 22.04:
    repository: {name: ubuntu2204}
  ubuntu 24.04:
    repository: {name: ubuntu2404}
  ubuntu 26.04:
    repository: {name: ubuntu2604, key: 60DF8A40.pub, fingerprint: 14BAFBC7562AD710CA04E69905FBB6DA60DF8A40}
    nvidia: {branch: 595, oldest_branch: 595}
  rhel 9:
    repository: {name: rhel9, key: D42D0685.pub, fingerprint: 610C7B14E068A878070DA4E99CD0A493D42D0685}
    nvidia:
      branch: 580
      nvswitch: [bus, adapter]
      open: [kmod-nvidia-open-dkms, nvidia-driver-cuda]
      proprietary: [kmod-nvidia-latest-dkms, nvidia-driver-cuda]
  # It has no module streams, so the packages' versions choose the branch. The admin must give the key's fingerprint.
  rhel 10:
    repository: {name: rhel10, key: CDF6BA43.pub}
    nvidia:
      branch: 580
      oldest_branch: 580
      nvswitch: [bus, adapter]
      open: ["kmod-nvidia-open-dkms-{branch}.*", "nvidia-driver-cuda-{branch}.*"]
      proprietary: ["kmod-nvidia-latest-dkms-{branch}.*", "nvidia-driver-cuda-{branch}.*"]

__nvidia_driver_variables:
  install: "{{ nvidia_driver_install }}"
  source: "{{ nvidia_driver_source }}"
  branch: "{{ nvidia_driver_branch }}"
  modules: "{{ nvidia_driver_modules }}"
  repository: "{{ nvidia_driver_repository }}"
  cuda_toolkit: "{{ nvidia_driver_cuda_toolkit }}"
  cudnn: "{{ nvidia_driver_cudnn }}"
  nccl: "{{ nvidia_driver_nccl }}"
  container_toolkit: "{{ nvidia_driver_container_toolkit }}"
  hold: "{{ nvidia_driver_hold }}"
  upgrade_wait: "{{ nvidia_driver_upgrade_wait }}"
  allow_reboot: "{{ gpunode_allow_reboot | default('') }}"
  force_proof: "{{ gpunode_force_proof | default('') }}"
  connection: "{{ ansible_connection }}"
