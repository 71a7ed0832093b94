---
- name: Run a test job across the nodes
  gpunode.hpc.internal_slurm:
    step: check_cluster
    slurm: "{{ __slurm_single_node_install }}"
    options:
      names: "{{ __slurm_single_node_node_names }}"
  register: __slurm_single_node_across

- name: Show the summary of the cluster
  gpunode.hpc.internal_summary:
    result: >-
      {{ __slurm_single_node_across | combine(__slurm_single_node_admitted, list_merge='append') }}
