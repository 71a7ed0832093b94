---
- name: Stop the units that will change, so that they remove their old addresses
  ansible.builtin.systemd_service:
    name: "{{ item }}"
    state: stopped
    enabled: false
    daemon_reload: true
  loop: "{{ ofed_plan.ipoib.outdated_units }}"

- name: Write a unit for each interface, and keep NetworkManager away from them
  ansible.builtin.include_role:
    name: gpunode.hpc.common
    tasks_from: files
  vars:
    common_plan: "{{ ofed_plan.ipoib.settings }}"

- name: Start the units
  ansible.builtin.systemd_service:
    name: "{{ item }}"
    state: started
    enabled: true
    daemon_reload: true
  loop: "{{ ofed_plan.ipoib.units }}"

- name: Restore the addresses that another program has removed
  ansible.builtin.systemd_service:
    name: gpunode-ipoib-{{ item }}.service
    state: restarted
  loop: "{{ ofed_plan.ipoib.lost_interfaces }}"
