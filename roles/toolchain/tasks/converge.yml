---
- name: Provide the tools
  ansible.builtin.import_tasks: install.yml
  vars:
    common_tools: "{{ toolchain_plan }}"

- name: Show the summary
  gpunode.hpc.internal_summary:
    planner: builds.describe_toolchain
    plan: "{{ toolchain_plan }}"
    built: "{{ __toolchain_built.packages }}"
    result: "{{ toolchain_result }}"
