---
- name: Resume the node, if it was drained for the upgrade
  gpunode.hpc.internal_slurm:
    step: undrain
    slurm: "{{ __slurm_single_node_install }}"
