---
- name: Upgrade all hosts together
  ansible.builtin.import_role:
    name: gpunode.hpc.slurm_single_node
    tasks_from: upgrade
  vars:
    common_cluster: "{{ __slurm_cluster_place }}"
    munge_key_host: "{{ __slurm_cluster_place.controller }}"
