---
- name: Build GDRCopy
  ansible.builtin.include_tasks: gdrcopy.yml
  when: gpudirect_plan.gdrcopy is truthy

# Long commands run detached, so that a lost connection does not leave them half done.
- name: Rebuild nvidia-peermem for an RDMA stack that was installed after the driver
  when: gpudirect_plan.driver_to_rebuild is truthy
  block:
    - name: Build the driver's modules again
      ansible.builtin.command:
        argv: [dkms, build, "{{ gpudirect_plan.driver_to_rebuild }}", -k, "{{ gpudirect_plan.kernel }}", --force]
      async: 14400
      poll: 3
      changed_when: true

    - name: Install those modules
      ansible.builtin.command:
        argv: [dkms, install, "{{ gpudirect_plan.driver_to_rebuild }}", -k, "{{ gpudirect_plan.kernel }}", --force]
      async: 14400
      poll: 3
      changed_when: true
  rescue:
    - name: Explain the failure
      ansible.builtin.include_role:
        name: gpunode.hpc.common
        tasks_from: explain_failure
      vars:
        common_fix: "The build needs the stack's headers in /usr/src/ofa_kernel. Install the stack's DKMS or devel package."

- name: Stop if Secure Boot needs the key of DKMS to be enrolled
  ansible.builtin.include_role:
    name: gpunode.hpc.common
    tasks_from: reboot
  vars:
    common_reboot: "{{ gpudirect_plan.reboot }}"
  when: gpudirect_plan.reboot.reason is truthy

- name: Load nvidia-peermem
  ansible.builtin.include_role:
    name: gpunode.hpc.common
    tasks_from: load_modules
  vars:
    common_modules: "{{ gpudirect_plan.modules }}"
  when: gpudirect_plan.modules is truthy

# Stopping the unit unloads no kernel module, so running jobs are not affected.
- name: Stop the unit that will change
  ansible.builtin.systemd_service:
    name: "{{ item }}"
    state: stopped
    enabled: false
    daemon_reload: true
  loop: "{{ gpudirect_plan.outdated_units }}"

- name: Write the unit that loads the modules at boot, and the command gpunode-nearest-adapters
  ansible.builtin.include_role:
    name: gpunode.hpc.common
    tasks_from: files
  vars:
    common_plan: "{{ gpudirect_plan.settings }}"

- name: Start the unit
  ansible.builtin.systemd_service:
    name: "{{ item }}"
    state: started
    enabled: true
    daemon_reload: true
  loop: "{{ gpudirect_plan.services }}"

- name: Plan again, with the loaded modules
  ansible.builtin.include_tasks: replan.yml

- name: Check that no change is left to make
  ansible.builtin.include_role:
    name: gpunode.hpc.common
    tasks_from: require_done
  vars:
    common_remaining: "{{ gpudirect_plan.changes }}"
