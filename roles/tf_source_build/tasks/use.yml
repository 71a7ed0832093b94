---
- name: Copy the wheel's dependencies
  ansible.builtin.include_tasks: wheels.yml
  when: __tf_source_build_wheelhouse is truthy and __tf_source_build_prove_only is undefined

- name: Install the wheel, and check its libraries, a product and a convolution
  gpunode.hpc.internal_software:
    step: install_tensorflow
    options:
      planned: "{{ tf_source_build_plan.install }}"
      built: "{{ __tf_source_build_built.packages }}"
      wheelhouse: "{{ __tf_source_build_wheelhouse }}"
      force: "{{ __tf_source_build_prove_only | default(tf_source_build_plan.install.force_proof) }}"
      prove_only: "{{ __tf_source_build_prove_only | default(false) }}"
  environment: "{{ lookup('gpunode.hpc.internal_proxy') }}"
  register: tf_source_build_result

- name: Show the summary
  gpunode.hpc.internal_summary:
    planner: builds.describe_tensorflow
    plan: "{{ tf_source_build_plan }}"
    built: "{{ __tf_source_build_built.packages }}"
    result: "{{ tf_source_build_result }}"
