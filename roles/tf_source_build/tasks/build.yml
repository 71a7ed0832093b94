---
- name: Provide the tools
  ansible.builtin.import_role:
    name: gpunode.hpc.toolchain
    tasks_from: install
  vars:
    common_tools: "{{ tf_source_build_plan.toolchain }}"

- name: Copy Bazel's downloads
  ansible.builtin.copy:
    src: "{{ __tf_source_build_downloads }}/bazel/"
    dest: "{{ __tf_source_build_found.host.folders.from_controller }}/"
    mode: "0644"
  when:
    - __tf_source_build_compiles
    - __tf_source_build_downloads is truthy
    - (__tf_source_build_downloads ~ '/bazel') is directory

- name: Configure and compile in a background job
  gpunode.hpc.build:
    packages: "{{ tf_source_build_plan.recipes }}"
  register: __tf_source_build_built
