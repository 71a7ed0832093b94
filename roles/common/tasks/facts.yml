---
- name: Find the distribution and its package manager
  ansible.builtin.setup:
    gather_subset: ["!all", "!min", distribution, pkg_mgr]
  when: "'pkg_mgr' not in ansible_facts or 'distribution' not in ansible_facts"
