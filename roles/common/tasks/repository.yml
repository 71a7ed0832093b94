---
- name: Install GnuPG and the CA certificates
  ansible.builtin.include_tasks: packages.yml
  vars:
    common_packages: "{{ common_repository_tools }}"
  when: common_repository_tools is truthy

- name: Add the repository and its signing key
  gpunode.hpc.internal_host:
    step: add_repository
    options:
      repository: "{{ common_repository }}"
  environment: "{{ lookup('gpunode.hpc.internal_proxy') }}"
