---
- name: Read the required versions from the source tree
  ansible.builtin.include_tasks: read_tree.yml
  when: __tf_source_build_tree.state == 'missing'

- name: Build and install
  when: __tf_source_build_is_known
  block:
    - name: Build the wheel
      ansible.builtin.include_tasks: build.yml
      when: __tf_source_build_built.packages.values() | rejectattr('state', '==', 'present') | list is truthy

    - name: Install and check the wheel
      ansible.builtin.import_tasks: use.yml
