---
- name: Gather facts
  ansible.builtin.import_tasks: gather.yml

- name: Check munge
  ansible.builtin.import_role:
    name: gpunode.hpc.munge
    tasks_from: preflight
    rolespec_validate: false
  vars:
    common_facts: "{{ __slurm_single_node_facts | default({}) }}"
  when: __slurm_single_node_with_munge
  tags: munge

- name: Check the command gpunode, which Slurm's hooks call
  ansible.builtin.import_role:
    name: gpunode.hpc.gpunode_command
    tasks_from: plan
    rolespec_validate: false
  vars:
    common_facts: "{{ __slurm_single_node_facts }}"

# The controller takes part for a new node, which installs the controller's build.
- name: Choose where a new Slurm comes from
  ansible.builtin.include_tasks: source.yml
  when:
    - __slurm_single_node_controller in ansible_play_hosts
    - >-
      not __slurm_single_node_facts.slurm.installed
      or (inventory_hostname == __slurm_single_node_controller and false in __slurm_single_node_others
          | map('extract', hostvars, ['__slurm_single_node_facts', 'slurm', 'installed']))

- name: Plan the changes to Slurm
  ansible.builtin.import_tasks: plan.yml

- name: Show the plan, and ask about dropped variables
  ansible.builtin.include_tasks: announce.yml
  when: slurm_single_node_plan.changes is truthy or common_cluster is defined
