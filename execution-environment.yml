---
# ansible-galaxy collection build --output-path dist && ansible-builder build --tag gpunode-hpc
version: 3
images:
  base_image:
    name: quay.io/centos/centos:stream9
dependencies:
  python_interpreter:
    package_system: python3.12
    python_path: /usr/bin/python3.12
  ansible_core:
    package_pip: ansible-core>=2.16,<2.20
  ansible_runner:
    package_pip: ansible-runner
  system: [openssh-clients]
  galaxy:
    collections:
      - {name: dist/gpunode-hpc-0.3.0.tar.gz, type: file}
additional_build_files:
  - {src: dist/gpunode-hpc-0.3.0.tar.gz, dest: dist}
