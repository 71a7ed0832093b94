---
- name: Build Slurm once for all hosts with the same system
  vars:
    common_build_overrides: "{{ __slurm_single_node_build.overrides }}"
    common_shares_builds: "{{ common_cluster is defined }}"
  block:
    - name: Build Slurm on the controller
      gpunode.hpc.build: &build
        packages: "{{ __slurm_single_node_build.recipes }}"
      when: inventory_hostname == __slurm_single_node_controller
      register: __slurm_single_node_built_first

    - name: Install the controller's build on a compute node
      gpunode.hpc.build: *build
      when: inventory_hostname != __slurm_single_node_controller
      register: __slurm_single_node_built_after
