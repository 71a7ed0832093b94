---
- name: Find the package manager
  ansible.builtin.import_role:
    name: gpunode.hpc.common
    tasks_from: facts

# The retries wait for an install that a killed run has left running.
- name: Finish an interrupted install
  ansible.builtin.command:
    argv: [dpkg, --configure, --pending, --force-confold]
  environment:
    DEBIAN_FRONTEND: noninteractive
  register: __nvidia_driver_configured
  until: __nvidia_driver_configured.stderr is not search('locked by')
  retries: 360
  delay: 10
  changed_when: __nvidia_driver_configured.stdout is truthy
  when: ansible_facts['pkg_mgr'] == 'apt' and not ansible_check_mode

- name: Update the package lists
  ansible.builtin.import_role:
    name: gpunode.hpc.common
    tasks_from: package_lists

- name: Gather facts about the driver, and about the available versions
  gpunode.hpc.internal_facts:
    parts: [nvidia_driver]
    offers: true
  register: __nvidia_driver_facts

- name: Plan the upgrade
  gpunode.hpc.internal_plan:
    planner: driver.upgrade.plan
    inputs:
      variables: "{{ __nvidia_driver_variables }}"
      host: "{{ __nvidia_driver_facts.nvidia_driver }}"
  register: nvidia_driver_upgrade_plan

- name: Show the planned changes to the driver
  ansible.builtin.debug:
    msg: "{{ nvidia_driver_upgrade_plan.changes }}"
  changed_when: ansible_check_mode and nvidia_driver_upgrade_plan.interrupts
