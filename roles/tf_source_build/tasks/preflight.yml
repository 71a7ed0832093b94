---
- name: Gather facts
  ansible.builtin.import_tasks: observe.yml

- name: Plan the source tree
  gpunode.hpc.internal_plan:
    planner: builds.plan_tensorflow_source
    inputs:
      variables: "{{ __tf_source_build_variables }}"
      host: "{{ __tf_source_build_found.host }}"
  register: __tf_source_build_source

- name: Check whether the source tree's requirements are cached
  gpunode.hpc.build:
    packages: "{{ __tf_source_build_source.recipes }}"
  check_mode: true
  changed_when: false
  register: __tf_source_build_unpacked

- name: Plan the build
  ansible.builtin.include_tasks: plan.yml
  when: __tf_source_build_is_known
