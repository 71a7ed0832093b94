---
- name: Describe how the change went on this host
  gpunode.hpc.internal_plan:
    planner: slurm.outcome.describe
    inputs:
      can_undo: "{{ slurm_single_node_plan.can_undo }}"
      checked: "{{ slurm_single_node_result | default({}) }}"
      failed_task: "{{ __slurm_single_node_failure | default({}) }}"
  register: __slurm_single_node_attempt

- name: Collect the outcome of all hosts
  gpunode.hpc.internal_plan:
    planner: slurm.outcome.combine
    inputs:
      attempts: >-
        {{ dict(__slurm_single_node_hosts
                | zip(__slurm_single_node_hosts | map('extract', hostvars, '__slurm_single_node_attempt'))) }}
      controller: "{{ inventory_hostname }}"
  vars:
    __slurm_single_node_hosts: "{{ __slurm_single_node_others + [inventory_hostname] }}"
  when: inventory_hostname == __slurm_single_node_controller
  register: __slurm_single_node_outcome

- name: Decide whether to keep the change
  gpunode.hpc.internal_plan:
    planner: slurm.outcome.decide
    inputs:
      own: "{{ __slurm_single_node_attempt }}"
      outcome: "{{ hostvars[__slurm_single_node_controller].__slurm_single_node_outcome | default({}) }}"
      controller: "{{ __slurm_single_node_controller }}"
  register: __slurm_single_node_decision

- name: Keep the change, and let jobs start again
  gpunode.hpc.internal_slurm:
    step: keep
    slurm: "{{ __slurm_single_node_install }}"
    options:
      applied: "{{ {} if __slurm_single_node_decision.error else slurm_single_node_plan.applied }}"
      unchecked: "{{ __slurm_single_node_decision.unchecked }}"
  when: slurm_single_node_plan.settle and not __slurm_single_node_decision.undo

- name: Roll back to the previous files
  gpunode.hpc.internal_slurm:
    step: undo
    slurm: "{{ __slurm_single_node_install }}"
    options:
      queue_before: "{{ __slurm_single_node_begun.queue | default({}) }}"
      divided: "{{ __slurm_single_node_divided.layouts | default([]) }}"
      switched: "{{ __slurm_single_node_facts.slurm.origin.switches }}"
  when: __slurm_single_node_decision.undo
  register: __slurm_single_node_undone

- name: Report the failure
  ansible.builtin.fail:
    msg: |-
      {{ __slurm_single_node_decision.error }}
      {{ __slurm_single_node_undone.outcome | default('') }}
  when: __slurm_single_node_decision.error is truthy
