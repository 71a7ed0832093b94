---
- name: Install Slurm's packages
  ansible.builtin.import_role:
    name: gpunode.hpc.common
    tasks_from: packages
  vars:
    common_packages: "{{ slurm_single_node_plan.packages }}"
  when: slurm_single_node_plan.packages is truthy

- name: Plan the MIG devices, now that the driver runs
  ansible.builtin.include_tasks: replan.yml
  when: hostvars[__slurm_single_node_controller].__slurm_single_node_shared.awaits_driver

- name: Divide the GPUs into MIG devices
  gpunode.hpc.internal_slurm:
    step: divide_gpus
    slurm: "{{ __slurm_single_node_install }}"
    options:
      layouts: "{{ slurm_single_node_plan.new_mig_layouts }}"
      in_use: "{{ __slurm_single_node_facts.slurm.in_use }}"
      force: "{{ slurm_single_node_plan.force }}"
  when: slurm_single_node_plan.new_mig_layouts is truthy
  register: __slurm_single_node_divided

- name: Plan again
  ansible.builtin.import_tasks: replan.yml
