---
- name: Check whether the wheel still needs to be installed
  gpunode.hpc.internal_software:
    step: install_tensorflow
    options:
      planned: "{{ tf_source_build_plan.install }}"
      built: "{{ __tf_source_build_built.packages }}"
  check_mode: true
  register: __tf_source_build_pending

- name: Copy the gathered wheels
  ansible.builtin.copy:
    src: "{{ __tf_source_build_downloads }}/wheels/"
    dest: "{{ __tf_source_build_wheelhouse }}/"
    mode: "0644"
  when: __tf_source_build_pending.changed  # noqa: no-handler
