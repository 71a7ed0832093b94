---
- name: Prove munge
  ansible.builtin.import_role:
    name: gpunode.hpc.munge
    tasks_from: verify
  when: __slurm_single_node_with_munge

- name: Prove that a job runs
  gpunode.hpc.slurm_proof:
    prefix: "{{ slurm_single_node_prefix }}"
    config_dir: "{{ slurm_single_node_config_dir }}"
  register: __slurm_single_node_proof

- name: Say what was proved
  ansible.builtin.debug:
    msg:
      proved: "{{ __slurm_single_node_proof.proved }}"
      not proved: "{{ __slurm_single_node_proof.unproved }}"
  when: __slurm_single_node_proof is not skipped
