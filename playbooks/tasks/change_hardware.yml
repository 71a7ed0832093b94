---
- name: Install RDMA and the driver before either reboots the host
  ansible.builtin.import_tasks: hardware.yml
  vars:
    __site_phase: steps
    common_install_only: true

- name: Start and check RDMA and the driver
  ansible.builtin.import_tasks: hardware.yml
  vars:
    __site_phase: converge

- name: Plan Slurm again for the changed hardware
  ansible.builtin.include_role:
    name: "{{ __site_slurm_role }}"
    tasks_from: preflight
    apply: {tags: slurm}
  when: not ansible_check_mode
  tags: slurm

- name: End a preview that cannot see further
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
