---
- name: Check the variables, and describe this node
  ansible.builtin.import_tasks: describe.yml

- name: Plan slurm.conf on the controller
  gpunode.hpc.internal_plan:
    planner: slurm.cluster.plan
    inputs:
      host: "{{ __slurm_single_node_facts.slurm }}"
      own: "{{ __slurm_single_node_own }}"
      members: >-
        {{ dict(__slurm_single_node_others
                | zip(__slurm_single_node_others | map('extract', hostvars, ['__slurm_single_node_own', 'member']))) }}
      listed: "{{ common_cluster.nodes | default([]) | reject('eq', inventory_hostname) | list }}"
  when: inventory_hostname == __slurm_single_node_controller
  register: __slurm_single_node_shared

- name: Plan this host's packages, files and services
  gpunode.hpc.internal_plan:
    planner: slurm.host.plan
    inputs:
      facts: "{{ __slurm_single_node_facts }}"
      own: "{{ __slurm_single_node_own }}"
      cluster: "{{ hostvars[__slurm_single_node_controller].__slurm_single_node_shared }}"
      inventory_name: "{{ inventory_hostname }}"
  when: __slurm_single_node_controller in ansible_play_hosts
  register: slurm_single_node_plan

- name: Check the plan against the host
  ansible.builtin.include_tasks: validate.yml
  when: slurm_single_node_plan.changes | default([]) is truthy and __slurm_single_node_facts.live

- name: Check that the controller is still in the run
  ansible.builtin.import_tasks: require_controller.yml
