---
- name: Check the variables, and describe this node
  gpunode.hpc.internal_plan:
    planner: slurm.node.plan
    role: slurm_single_node
    inputs:
      facts: "{{ __slurm_single_node_facts }}"
      force_check: "{{ gpunode_force_proof | default(false) }}"
      cluster: "{{ common_cluster | default({}) }}"
      pending: "{{ common_pending | default({}) }}"
      named: "{{ hostvars[inventory_hostname] | select('match', 'slurm_single_node_') | list }}"
      steps_back: "{{ common_steps_back | default('') }}"
      just_installed: "{{ __slurm_single_node_just_installed | default(false) }}"
      database_failed: "{{ __slurm_single_node_database_failed | default(false) }}"
      contributed: "{{ dict(__slurm_single_node_contributors | zip(query('vars', *__slurm_single_node_contributors))) }}"
  register: __slurm_single_node_own
