---
- name: Choose between the distribution's Slurm and a build
  gpunode.hpc.internal_plan:
    planner: slurm.source.plan_install
    role: slurm_single_node
    inputs:
      facts: "{{ __slurm_single_node_facts }}"
      lead: "{{ __slurm_single_node_controller_facts }}"
  register: __slurm_single_node_build

- name: Check that Slurm's source is available
  gpunode.hpc.internal_plan:
    planner: slurm.source_check.require
    inputs:
      recipes: "{{ __slurm_single_node_build.recipes }}"
  when: inventory_hostname == __slurm_single_node_controller and __slurm_single_node_facts.live

- name: Plan for the chosen Slurm
  ansible.builtin.set_fact:
    __slurm_single_node_facts: "{{ __slurm_single_node_build.facts }}"
