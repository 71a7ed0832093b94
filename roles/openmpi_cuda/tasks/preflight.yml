---
- name: Plan
  ansible.builtin.import_tasks: plan_first.yml

- name: Check recipes, folders and disk space
  gpunode.hpc.build:
    packages: "{{ openmpi_cuda_plan.recipes }}"
  check_mode: true
  changed_when: false
  register: __openmpi_cuda_built
