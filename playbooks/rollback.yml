---
- name: Go back to an earlier configuration of Slurm
  hosts: "{{ lookup('gpunode.hpc.targets', 'any') }}"
  become: true
  gather_facts: false
  tasks:
    - name: Apply the variables from the host's history
      ansible.builtin.include_role:
        name: gpunode.hpc.{{ 'slurm_cluster' if __rollback_is_cluster else 'slurm_single_node' }}
      vars:
        common_steps_back: "{{ gpunode_rollback_steps | default(1) | string | default(1, true) }}"
        __rollback_is_cluster: >-
          {{ lookup('gpunode.hpc.targets', 'any') == lookup('gpunode.hpc.targets', 'layout').pattern | default('') }}
