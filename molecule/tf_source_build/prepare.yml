---
- name: Install the prerequisites of the build
  hosts: gpunode
  gather_facts: false
  become: true
  tasks:
    - name: Install a compiler and Python's headers
      ansible.builtin.apt:
        name: [gcc, g++, patch, python3-dev]
        install_recommends: false
        update_cache: true

    - name: Make a folder that stands for the package index
      ansible.builtin.file:
        path: /srv/wheelhouse
        state: directory
        mode: "0755"
