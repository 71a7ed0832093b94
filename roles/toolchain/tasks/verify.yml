---
- name: Find the tools that these variables describe
  ansible.builtin.import_tasks: preflight.yml

- name: Check each tool again
  gpunode.hpc.internal_software:
    step: check_toolchain
    options:
      planned: "{{ toolchain_plan }}"
      built: "{{ __toolchain_built.packages }}"
      force: true
  register: toolchain_result

- name: Show the summary
  gpunode.hpc.internal_summary:
    planner: builds.describe_toolchain
    plan: "{{ toolchain_plan }}"
    built: "{{ __toolchain_built.packages }}"
    result: "{{ toolchain_result }}"
