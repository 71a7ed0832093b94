---
- name: Check munge
  ansible.builtin.import_role:
    name: gpunode.hpc.munge
    tasks_from: verify
  when: __slurm_single_node_with_munge

- name: Check the daemons, and run a test job
  gpunode.hpc.internal_slurm:
    step: check
    slurm: "{{ __slurm_single_node_install }}"
  register: slurm_single_node_result

- name: Show the summary of Slurm
  gpunode.hpc.internal_summary:
    result: "{{ slurm_single_node_result }}"
