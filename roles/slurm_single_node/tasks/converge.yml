---
- name: Set up munge
  ansible.builtin.import_role:
    name: gpunode.hpc.munge
    tasks_from: converge
  when: __slurm_single_node_with_munge

- name: Install Slurm
  ansible.builtin.include_tasks: install.yml
  when: __slurm_single_node_plan.packages is truthy

- name: Make the change
  ansible.builtin.import_tasks: apply.yml

- name: Keep it or undo it
  ansible.builtin.import_tasks: settle.yml
