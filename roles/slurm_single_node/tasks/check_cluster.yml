---
- name: Run a test job across the nodes
  gpunode.hpc.internal_slurm:
    step: check_cluster
    install: "{{ __slurm_single_node_install }}"
    options:
      names: "{{ ansible_play_hosts | map('extract', hostvars, ['__slurm_single_node_own', 'member', 'name']) | list }}"
  register: __slurm_single_node_across

- name: Show the summary of the cluster
  gpunode.hpc.internal_summary:
    result: "{{ __slurm_single_node_across }}"
