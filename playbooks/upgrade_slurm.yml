---
- name: Upgrade Slurm to the current release, and keep its jobs
  hosts: "{{ lookup('gpunode.hpc.targets', 'any') }}"
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Upgrade the server or the cluster
      ansible.builtin.include_role:
        name: gpunode.hpc.{{ 'slurm_cluster' if __upgrade_is_cluster else 'slurm_single_node' }}
        tasks_from: upgrade
      vars:
        __upgrade_is_cluster: >-
          {{ lookup('gpunode.hpc.targets', 'any') == lookup('gpunode.hpc.targets', 'layout').pattern | default('') }}
