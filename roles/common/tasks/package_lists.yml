---
- name: Find the package manager
  ansible.builtin.import_tasks: facts.yml

# The apt module fails if any repository does, and GPU servers often have a stale one, so errors are ignored here.
# If a needed repository failed, the installation reports that. dnf updates its metadata by itself.
- name: Update the apt cache  # noqa: command-instead-of-module
  ansible.builtin.command: apt-get update
  environment: "{{ lookup('gpunode.hpc.internal_proxy') }}"
  register: __common_lists
  changed_when: "'Get:' in __common_lists.stdout | default('')"
  failed_when: false
  when: ansible_facts['pkg_mgr'] == 'apt'
