---
- name: Observe
  ansible.builtin.import_tasks: observe.yml

- name: Plan the source tree
  ansible.builtin.set_fact:
    __tf_source_build_source: "{{ __tf_source_build_inputs | gpunode.hpc.plan('tensorflow_source') }}"

- name: Refuse a source that cannot be patched here
  ansible.builtin.fail:
    msg: "{{ __tf_source_build_source.refusal }}"
  when: "'refusal' in __tf_source_build_source"

- name: See whether the tree has been read before
  gpunode.hpc.build:
    packages: "{{ __tf_source_build_source.recipes }}"
  check_mode: true
  changed_when: false
  register: __tf_source_build_unpacked

- name: Plan the build
  ansible.builtin.include_tasks: plan.yml
  when: __tf_source_build_is_known
