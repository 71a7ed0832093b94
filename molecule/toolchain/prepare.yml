---
- name: Install the prerequisites of the build
  hosts: gpunode
  gather_facts: false
  become: true
  tasks:
    # Debian's tarball of SQLite needs Tcl, which upstream's does not.
    - name: Install build tools, but no library headers
      ansible.builtin.apt:
        name: [gcc, g++, make, patch, perl, tcl, environment-modules]
        install_recommends: false
        update_cache: true
