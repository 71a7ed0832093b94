---
- name: Plan Slurm
  ansible.builtin.set_fact:
    __slurm_single_node_plan: "{{ __slurm_single_node_inputs | combine(place) | gpunode.hpc.plan('slurm') }}"
  vars:
    place:
      cluster: "{{ __slurm_single_node_cluster | default({}) }}"

- name: Refuse what cannot work
  ansible.builtin.fail:
    msg: "{{ __slurm_single_node_plan.refusal }}"
  when: "'refusal' in __slurm_single_node_plan"
