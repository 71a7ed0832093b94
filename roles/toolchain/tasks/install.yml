---
# Other roles include this file too, and pass their own toolchain plan in common_tools.
- name: Install the tools that the host lacks
  gpunode.hpc.build:
    packages: "{{ common_tools.recipes }}"
  register: __toolchain_built

- name: Check each tool
  gpunode.hpc.internal_software:
    step: check_toolchain
    options:
      planned: "{{ common_tools }}"
      built: "{{ __toolchain_built.packages }}"
      force: "{{ common_tools.force_proof }}"
  register: toolchain_result
