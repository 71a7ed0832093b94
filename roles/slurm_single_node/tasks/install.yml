---
- name: Install Slurm's packages
  ansible.builtin.import_role:
    name: gpunode.hpc.common
    tasks_from: packages
  vars:
    common_packages: "{{ slurm_single_node_plan.packages }}"
  when: slurm_single_node_plan.packages is truthy

- name: Gather the facts again
  ansible.builtin.import_tasks: gather.yml

- name: Plan again for the installed version and the hardware
  ansible.builtin.import_tasks: plan.yml
  vars:
    __slurm_single_node_just_installed: true
