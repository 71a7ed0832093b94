---
# The fabric manager of another driver branch may have a different package name, so this install may replace it.
- name: Install the fabric manager of the driver's version
  ansible.builtin.include_role:
    name: gpunode.hpc.common
    tasks_from: packages
  vars:
    common_packages: "{{ nvidia_driver_plan.fabric_packages }}"
    common_lists_are_current: true
    common_may_replace: true
  when: nvidia_driver_plan.fabric_packages is truthy

- name: Install the CUDA toolkit, cuDNN, NCCL and the Container Toolkit
  ansible.builtin.include_role:
    name: gpunode.hpc.common
    tasks_from: packages
  vars:
    common_packages: "{{ nvidia_driver_plan.extra_packages }}"
    common_lists_are_current: true
  when: nvidia_driver_plan.extra_packages is truthy

- name: Plan again, with those packages
  ansible.builtin.include_tasks: replan.yml
  when: nvidia_driver_plan.fabric_packages is truthy or nvidia_driver_plan.extra_packages is truthy
