---
# Each step finds out by itself whether it is still needed, so running this again finishes an interrupted upgrade.
- name: Upgrade the NVIDIA driver, one node at a time
  hosts: "{{ lookup('gpunode.hpc.targets', 'any') }}"
  become: true
  gather_facts: false
  serial: 1
  any_errors_fatal: true
  tasks:
    - name: Connect to the host as root
      ansible.builtin.import_role:
        name: gpunode.hpc.common
        tasks_from: root

    - name: Find the version to upgrade to
      ansible.builtin.import_role:
        name: gpunode.hpc.nvidia_driver
        tasks_from: plan_upgrade

    - name: Upgrade the host
      when: nvidia_driver_upgrade_plan.has_gpus and not ansible_check_mode
      block:
        - name: Drain the node, and wait for its jobs
          ansible.builtin.import_role:
            name: gpunode.hpc.slurm_single_node
            tasks_from: drain
          vars:
            common_wait_minutes: "{{ nvidia_driver_upgrade_plan.wait_minutes }}"
          when: nvidia_driver_upgrade_plan.interrupts

        - name: Take the lock
          gpunode.hpc.internal_lock:
            step: take

        - name: Upgrade, reboot and check the driver
          ansible.builtin.import_role:
            name: gpunode.hpc.nvidia_driver
            tasks_from: upgrade

        - name: Resume the node
          ansible.builtin.import_role:
            name: gpunode.hpc.slurm_single_node
            tasks_from: undrain
      always:
        - name: Release the lock
          gpunode.hpc.internal_lock:
            step: release
