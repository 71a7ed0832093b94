---
- name: Gather facts about the hardware and Slurm
  gpunode.hpc.internal_facts:
    parts: [slurm]
    known: "{{ common_facts | default({}) }}"
    in_cluster: "{{ common_cluster is defined }}"
    steps_back: "{{ common_steps_back | default(0) }}"
    slurm_build: "{{ __slurm_single_node_next | default('') }}"
  register: __slurm_single_node_facts
