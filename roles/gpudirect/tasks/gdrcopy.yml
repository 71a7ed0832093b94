---
- name: Update the package lists
  ansible.builtin.include_role:
    name: gpunode.hpc.common
    tasks_from: package_lists
  when: gpudirect_plan.needs_offers

- name: Plan again, with the available package versions
  ansible.builtin.include_tasks: replan.yml
  when: gpudirect_plan.needs_offers

- name: Install the kernel headers, the compiler and DKMS
  ansible.builtin.include_role:
    name: gpunode.hpc.common
    tasks_from: packages
  vars:
    common_packages: "{{ gpudirect_plan.gdrcopy.build_tools }}"
  when: gpudirect_plan.gdrcopy.build_tools is truthy

- name: Build the library
  gpunode.hpc.build:
    packages: ["{{ gpudirect_plan.gdrcopy.library }}"]

- name: Build the kernel module
  when: gpudirect_plan.gdrcopy.module is truthy
  block:
    - name: Add the source of gdrdrv to DKMS
      ansible.builtin.command:
        argv: [dkms, add, "{{ gpudirect_plan.gdrcopy.source_for_dkms }}"]
      changed_when: true
      when: gpudirect_plan.gdrcopy.source_for_dkms is truthy

    - name: Build gdrdrv with DKMS
      ansible.builtin.command:
        argv: [dkms, install, "{{ gpudirect_plan.gdrcopy.module }}", -k, "{{ gpudirect_plan.kernel }}"]
      async: 14400
      poll: 3
      changed_when: true
  rescue:
    - name: Explain the failure
      ansible.builtin.include_role:
        name: gpunode.hpc.common
        tasks_from: explain_failure
      vars:
        common_fix: A new kernel may need a newer GDRCopy. Name one in gpudirect_gdrcopy_source.

- name: Plan again, with GDRCopy installed
  ansible.builtin.include_tasks: replan.yml
