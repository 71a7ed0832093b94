---
- name: Choose the tools, and plan the wheel
  ansible.builtin.set_fact:
    __tf_source_build_plan: "{{ __tf_source_build_inputs | combine(tree) | gpunode.hpc.plan('tensorflow') }}"
  vars:
    tree:
      facts: "{{ __tf_source_build_facts.content | default('') | b64decode }}"

- name: Refuse versions that do not go together
  ansible.builtin.fail:
    msg: "{{ __tf_source_build_plan.refusal }}"
  when: "'refusal' in __tf_source_build_plan"
