---
# Installs common_packages. Unless common_may_replace is true, no package is removed, downgraded or released from a
# hold to resolve a conflict. Set common_lists_are_current to skip the update of the apt cache.
# common_packages_given_up names packages that an earlier attempt could not install.
# dnf also looks in the disabled repositories that common_more_repositories names.
- name: Find the package manager
  ansible.builtin.import_tasks: facts.yml

# apt cannot preview without python3-apt, which a fresh host lacks.
- name: Preview the packages
  ansible.builtin.debug:
    msg: Would install {{ common_packages | join(', ') }}
  changed_when: true
  when: ansible_check_mode

- name: Record the packages for an uninstall
  gpunode.hpc.internal_host:
    step: record_packages
    options:
      names: "{{ common_packages }}"
      given_up: "{{ common_packages_given_up | default([]) }}"

- name: Install the packages
  environment: "{{ lookup('gpunode.hpc.internal_proxy') | combine(common_install_environment | default({})) }}"
  when: common_packages is truthy and not ansible_check_mode
  block:
    - name: Update the package lists
      ansible.builtin.import_tasks: package_lists.yml
      when: not common_lists_are_current | default(false)

    - name: Install the packages with apt
      ansible.builtin.apt:
        name: "{{ common_packages }}"
        install_recommends: false
        lock_timeout: 600
        fail_on_autoremove: "{{ not common_may_replace | default(false) }}"
        allow_downgrade: "{{ common_may_replace | default(false) }}"
        allow_change_held_packages: "{{ common_may_replace | default(false) }}"
      when: ansible_facts['pkg_mgr'] == 'apt'

    # One at a time and in order, because the first may bring the repository of the others.
    - name: Install the packages with dnf
      ansible.builtin.dnf:
        name: "{{ item }}"
        enablerepo: "{{ common_more_repositories | default([]) }}"
        allow_downgrade: "{{ common_may_replace | default(false) }}"
      loop: "{{ common_packages }}"
      when: ansible_facts['pkg_mgr'] != 'apt'
