---
- name: Plan again, because installing or another role may have changed the host
  ansible.builtin.include_tasks: replan.yml

- name: Move the adapters to the new modules without a reboot
  when: ofed_plan.restart_command is truthy
  block:
    - name: Restart the RDMA stack
      ansible.builtin.command:
        argv: "{{ ofed_plan.restart_command }}"
      async: 14400
      poll: 3
      changed_when: true
  rescue:
    - name: Explain the failure
      ansible.builtin.include_role:
        name: gpunode.hpc.common
        tasks_from: explain_failure
      vars:
        common_fix: Stop what uses the adapters, such as NFS over RDMA or nvidia-peermem, or reboot.

- name: Reboot if the adapters still run on the previous stack's modules
  ansible.builtin.include_role:
    name: gpunode.hpc.common
    tasks_from: reboot
  vars:
    common_reboot: "{{ ofed_plan.reboot }}"
  when: ofed_plan.reboot.reason is truthy

- name: Plan again, with the new stack running
  ansible.builtin.include_tasks: replan.yml
  when: ofed_plan.restart_command is truthy or ofed_plan.reboot.reason is truthy

- name: Load the RDMA kernel modules
  ansible.builtin.include_tasks: modules.yml
  when: ofed_plan.modules is truthy

# An adapter's ports appear only once its driver is loaded, and their link layer decides which other modules are needed.
- name: Load the modules for ports that have just appeared
  ansible.builtin.include_tasks: modules.yml
  when: ofed_plan.modules is truthy

- name: Start the subnet manager
  ansible.builtin.systemd_service:
    name: "{{ ofed_plan.subnet_manager }}"
    state: "{{ 'started' if ofed_plan.has_infiniband else omit }}"
    enabled: true
    daemon_reload: true
  when: ofed_plan.subnet_manager is truthy

- name: Give the IPoIB interfaces their addresses
  ansible.builtin.import_tasks: ipoib.yml

- name: Plan again, with the running services
  ansible.builtin.include_tasks: replan.yml
  when: ofed_plan.changes is truthy

- name: Check that no change is left to make
  ansible.builtin.include_role:
    name: gpunode.hpc.common
    tasks_from: require_done
  vars:
    common_remaining: "{{ ofed_plan.changes }}"
