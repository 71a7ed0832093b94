---
- name: Provide the tools
  ansible.builtin.import_role:
    name: gpunode.hpc.toolchain
    tasks_from: install
  vars:
    __toolchain_planned: "{{ __tf_source_build_plan.toolchain }}"

- name: Hand over Bazel's downloads
  ansible.builtin.copy:
    src: "{{ __tf_source_build_downloads }}/bazel/"
    dest: "{{ __tf_source_build_found.host.folders.from_controller }}/"
    mode: "0644"
  when:
    - __tf_source_build_compiles
    - __tf_source_build_downloads is truthy
    - (__tf_source_build_downloads ~ '/bazel') is directory

- name: Configure and compile, detached
  gpunode.hpc.build:
    packages: "{{ __tf_source_build_plan.recipes }}"
  register: __tf_source_build_built
