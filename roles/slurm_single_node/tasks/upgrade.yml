---
# Each step finds out by itself whether it is still needed, so running this again finishes an interrupted upgrade.
- name: Look for misspelt variables
  gpunode.hpc.internal_variable_names:
    role: slurm_single_node

- name: Gather facts
  ansible.builtin.import_tasks: gather.yml

- name: Check that the controller is in the run
  ansible.builtin.import_tasks: require_controller.yml

- name: Choose the releases to step through
  gpunode.hpc.internal_plan:
    planner: slurm.source.plan_upgrade
    role: slurm_single_node
    inputs:
      facts: "{{ __slurm_single_node_facts }}"
      lead: "{{ __slurm_single_node_controller_facts }}"
  register: __slurm_single_node_build

- name: Check the variables, and describe this node
  ansible.builtin.import_tasks: describe.yml

- name: Check that Slurm's sources are available
  gpunode.hpc.internal_plan:
    planner: slurm.source_check.require
    inputs:
      recipes: "{{ __slurm_single_node_build.recipes }}"
      is_upgrade: true
  when: inventory_hostname == __slurm_single_node_controller and __slurm_single_node_facts.live

- name: Show the steps of the upgrade
  ansible.builtin.debug:
    msg: "{{ __slurm_single_node_build.changes }}"
  changed_when: ansible_check_mode
  when: __slurm_single_node_build.changes is truthy

- name: Upgrade Slurm
  ansible.builtin.include_tasks: upgrade_steps.yml
  when: not ansible_check_mode
