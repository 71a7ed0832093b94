---
- name: Update the package lists
  ansible.builtin.include_role:
    name: gpunode.hpc.common
    tasks_from: package_lists
  when: nvidia_driver_plan.needs_offers

- name: Plan again, with the available package versions
  ansible.builtin.include_tasks: replan.yml
  when: nvidia_driver_plan.needs_offers

- name: Block nouveau, and set up apt's components and priorities
  ansible.builtin.include_role:
    name: gpunode.hpc.common
    tasks_from: files
  vars:
    common_plan: "{{ nvidia_driver_plan.settings }}"

- name: Add NVIDIA's CUDA repository
  ansible.builtin.include_role:
    name: gpunode.hpc.common
    tasks_from: repository
  vars:
    common_repository: "{{ nvidia_driver_plan.repository }}"
    common_repository_tools: "{{ nvidia_driver_plan.repository_tools }}"
  when: nvidia_driver_plan.repository is truthy

- name: Update the package lists for the new components
  ansible.builtin.include_role:
    name: gpunode.hpc.common
    tasks_from: package_lists
  when: nvidia_driver_plan.needs_offers and nvidia_driver_plan.settings.files is truthy

- name: Plan again, with the new repositories
  ansible.builtin.include_tasks: replan.yml
  when: nvidia_driver_plan.files is truthy or nvidia_driver_plan.settings.obsolete is truthy
