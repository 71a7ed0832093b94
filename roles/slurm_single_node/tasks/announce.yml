---
- name: Show the planned changes to Slurm
  ansible.builtin.debug:
    msg: "{{ slurm_single_node_plan.changes }}"
  changed_when: ansible_check_mode
  when: slurm_single_node_plan.changes is truthy

- name: Ask before resetting variables that the last run set
  gpunode.hpc.internal_output:
    writer: dropped_settings.ask
    inputs:
      warning: >-
        The last run set {{ slurm_single_node_plan.dropped | join(', ') }}, and this run does not, so the defaults come
        back. To keep a setting, give it to every run, for example in settings.yml. The playbook rollback undoes a run.
      prompts: "{{ inventory_hostname == __slurm_single_node_controller and not slurm_single_node_plan.force }}"
  when: slurm_single_node_plan.dropped is truthy

- name: Check that the controller is still in the run
  ansible.builtin.import_tasks: require_controller.yml
