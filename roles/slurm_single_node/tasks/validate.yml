---
- name: Refuse an install that would remove other packages
  gpunode.hpc.internal_slurm:
    step: check_packages
    slurm: "{{ __slurm_single_node_install }}"
    options:
      names: "{{ slurm_single_node_plan.packages }}"
  when: slurm_single_node_plan.packages is truthy

- name: Validate the new files with Slurm's parser
  gpunode.hpc.internal_slurm:
    step: validate
    slurm:
      prefix: "{{ __slurm_single_node_facts.slurm.prefix | default('', true) }}"
      config_dir: "{{ __slurm_single_node_facts.slurm.config_dir }}"
    options:
      files: "{{ slurm_single_node_plan.candidates }}"
      daemons: "{{ slurm_single_node_plan.daemons }}"
      site_scripts: "{{ hostvars[__slurm_single_node_controller].__slurm_single_node_shared.shared.site_scripts }}"
  when: slurm_single_node_plan.candidates is truthy
