---
- name: Set up Slurm
  ansible.builtin.import_playbook: ../../site.yml

- name: Install the prerequisites of the build
  hosts: gpunode
  gather_facts: false
  tasks:
    - name: Install compilers and the distribution's MPI
      become: true
      ansible.builtin.apt:
        name: "{{ lookup('ansible.builtin.pipe', inputs ~ ' packages') | from_json }}"
        install_recommends: false

    - name: Install the CUDA toolkit
      become: true
      ansible.builtin.unarchive:
        src: "{{ lookup('ansible.builtin.pipe', inputs ~ ' toolkit') | from_json }}"
        dest: /usr/local
      when: lookup('ansible.builtin.env', 'GPUNODE_TEST_OPENMPI') != 'prebuilt'

    - name: Make a virtual environment that has no pip
      ansible.builtin.command:
        cmd: python3 -m venv --without-pip venv
        creates: venv
  vars:
    inputs: >-
      cd {{ playbook_dir | quote }}/../.. && PYTHONPATH=tests {{ ansible_playbook_python | quote }} -m hosts.mpi
