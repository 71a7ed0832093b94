---
- name: Check the host before any change
  ansible.builtin.import_tasks: preflight.yml

- name: Install the command gpunode
  ansible.builtin.import_tasks: converge.yml
