---
- name: Find the package manager
  ansible.builtin.import_tasks: ../facts.yml

# The apt module gives up if any repository fails, and GPU servers often keep a stale one.
# If the distribution's own is the one that failed, the install says so. dnf refreshes by itself.
- name: Refresh the package lists  # noqa: command-instead-of-module
  ansible.builtin.command: apt-get update
  register: __common_lists
  changed_when: "'Get:' in __common_lists.stdout"
  failed_when: false
  when: ansible_facts['pkg_mgr'] == 'apt'
