---
- name: Install the driver and the RDMA stack, one run at a time
  block:
    - name: Take the lock
      gpunode.hpc.internal_lock:
        step: take
      tags: always

    - name: Remember that the later roles must plan again
      ansible.builtin.set_fact:
        __site_hardware_changed: true
      tags: always

    - name: Install RDMA and the driver before either reboots the host
      ansible.builtin.import_tasks: hardware.yml
      vars:
        __site_phase: install
      when: not ansible_check_mode

    - name: Start and check RDMA and the driver
      ansible.builtin.import_tasks: hardware.yml
      vars:
        __site_phase: start
  always:
    - name: Release the lock
      gpunode.hpc.internal_lock:
        step: release
      tags: always

- name: End the preview if the driver or the toolkit is missing
  when:
    - ansible_check_mode
    - nvidia_driver_plan is defined
    - nvidia_driver_plan.driver_coming or (nvidia_driver_plan.toolkit_coming and __site_plan.features is truthy)
  tags: driver
  block:
    - name: Explain why the preview ends
      ansible.builtin.debug:
        msg: The rest depends on the driver or the toolkit, and can be previewed once that is installed.

    - name: End the preview
      ansible.builtin.meta: end_host
