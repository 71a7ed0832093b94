---
- name: Find the package manager
  ansible.builtin.import_tasks: facts.yml

# apt cannot preview without python3-apt, which a fresh host lacks.
- name: Preview the packages
  ansible.builtin.debug:
    msg: Would install {{ common_packages | join(', ') }}
  changed_when: true
  when: ansible_check_mode

- name: Record the packages for an uninstall
  gpunode.hpc.internal_packages:
    step: record
    options:
      names: "{{ common_packages }}"

- name: Install with apt
  when: not ansible_check_mode and ansible_facts['pkg_mgr'] == 'apt'
  block:
    - name: Update the apt cache
      ansible.builtin.import_tasks: steps/refresh.yml

    - name: Install the packages with apt
      ansible.builtin.apt:
        name: "{{ common_packages }}"
        install_recommends: false
        lock_timeout: 600
        fail_on_autoremove: "{{ common_package_options.keep_others | default(common_package_options is undefined) }}"
        allow_downgrade: "{{ common_package_options.exactly | default(false) }}"
        allow_change_held_packages: "{{ common_package_options.exactly | default(false) }}"
      environment: "{{ common_package_options.environment | default({}) }}"

# One at a time and in order: the first may bring the repository of the others.
- name: Install the packages with dnf
  ansible.builtin.dnf:
    name: "{{ item }}"
    allow_downgrade: "{{ common_package_options.exactly | default(false) }}"
  environment: "{{ common_package_options.environment | default({}) }}"
  loop: "{{ common_packages }}"
  when: not ansible_check_mode and ansible_facts['pkg_mgr'] != 'apt'
