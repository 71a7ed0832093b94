---
- name: Plan
  ansible.builtin.import_tasks: decide.yml

- name: Have Slurm parse the new files
  gpunode.hpc.slurm_syntax_info:
    prefix: "{{ slurm_single_node_prefix }}"
    config_dir: "{{ slurm_single_node_config_dir }}"
    contents: "{{ __slurm_single_node_plan.candidates }}"
  when: __slurm_single_node_plan.candidates is truthy
