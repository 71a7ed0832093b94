---
- name: Find the build that these variables describe
  ansible.builtin.import_tasks: preflight.yml

- name: Fail if TensorFlow is not installed
  ansible.builtin.fail:
    msg: TensorFlow is not installed as these variables describe. Run playbooks/tensorflow.yml.
  when: __tf_source_build_tree.state == 'missing'

- name: Run the check
  ansible.builtin.import_tasks: use.yml
  vars:
    __tf_source_build_prove_only: true
