---
- name: Keep a checkpoint, and block new jobs until the change is tested
  gpunode.hpc.internal_slurm:
    step: begin
    slurm: "{{ __slurm_single_node_install }}"
    options:
      planned: "{{ slurm_single_node_plan.record }}"
      checkpoint: "{{ slurm_single_node_plan.can_undo }}"
      renew: "{{ slurm_single_node_plan.renew_checkpoint }}"
  when: slurm_single_node_plan.changes is truthy
  register: __slurm_single_node_begun

- name: Write Slurm's configuration, scripts, units and logrotate rules
  ansible.builtin.import_role:
    name: gpunode.hpc.common
    tasks_from: files
  vars:
    common_plan: "{{ slurm_single_node_plan }}"

- name: Stop the daemons, back up their data, and switch to the new Slurm
  gpunode.hpc.internal_slurm:
    step: switch
    slurm: "{{ __slurm_single_node_install }}"
    options:
      prefix: "{{ __slurm_single_node_facts.slurm.prefix }}"
      config_dir: "{{ __slurm_single_node_facts.slurm.config_dir }}"
      former_version: "{{ __slurm_single_node_facts.slurm.origin.former_version }}"
  when: __slurm_single_node_facts.slurm.origin.switches

- name: Add the loopback address on which slurmd reaches srun
  ansible.builtin.command:
    argv: "{{ slurm_single_node_plan.address_command }}"
  changed_when: true
  when: slurm_single_node_plan.address_command is truthy

- name: Start, reload or restart the controller's daemons
  gpunode.hpc.internal_slurm:
    step: start_controller
    slurm: "{{ __slurm_single_node_install }}"
    options:
      daemons: "{{ slurm_single_node_plan.daemons }}"
      may_reload: "{{ slurm_single_node_plan.may_reload }}"
      users: "{{ slurm_single_node_plan.users }}"
      qos_limits: "{{ slurm_single_node_plan.qos_limits }}"
  when: inventory_hostname == __slurm_single_node_controller
  register: __slurm_single_node_controller_started

- name: Start, reload or restart slurmd on a compute node
  gpunode.hpc.internal_slurm:
    step: start_node
    slurm: "{{ __slurm_single_node_install }}"
    options:
      daemons: "{{ slurm_single_node_plan.daemons }}"
      may_reload: >-
        {{ slurm_single_node_plan.may_reload and
           hostvars[__slurm_single_node_controller].__slurm_single_node_controller_started.reloaded | default(false) }}
  when: inventory_hostname != __slurm_single_node_controller
  register: __slurm_single_node_node_started
