---
- name: Hand over the wheel's dependencies
  ansible.builtin.include_tasks: wheels.yml
  when: __tf_source_build_wheelhouse is truthy and __tf_source_build_prove_only is undefined

- name: Install the wheel, and prove a matrix product
  gpunode.hpc.tensorflow_install:
    planned: "{{ __tf_source_build_plan.install }}"
    built: "{{ __tf_source_build_built.packages }}"
    wheelhouse: "{{ __tf_source_build_wheelhouse }}"
    force: "{{ __tf_source_build_prove_only | default(__tf_source_build_plan.install.force_proof) }}"
    prove_only: "{{ __tf_source_build_prove_only | default(false) }}"
  register: __tf_source_build_proof

- name: Sum up
  ansible.builtin.debug:
    msg: >-
      {{ {'planned': __tf_source_build_plan, 'built': __tf_source_build_built.packages, 'proof': __tf_source_build_proof}
         | gpunode.hpc.plan('tensorflow_summary') }}
