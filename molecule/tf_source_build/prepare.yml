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

    # Under QEMU without KVM, Bazel's Java runtime crashes at random if it runs on more than one processor. The likely
    # cause is that Java rewrites compiled code while another thread is running it.
    - name: Keep logins on one processor if QEMU emulates the host
      ansible.builtin.shell:
        cmd: >-
          if [ -d /run/systemd/system ] && [ "$(systemd-detect-virt --vm)" = qemu ]; then
          systemctl set-property --runtime user.slice AllowedCPUs=0; fi
      changed_when: true
