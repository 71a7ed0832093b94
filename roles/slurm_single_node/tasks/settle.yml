---
# A failure on a new node affects only that node. Any other failure rolls the change back on all hosts.
- name: Collect the outcome of all hosts
  ansible.builtin.set_fact:
    __slurm_single_node_broken: >-
      {{ __slurm_single_node_others | map('extract', hostvars) | selectattr('__slurm_single_node_failure', 'defined')
         | selectattr('slurm_single_node_plan.can_undo') | map(attribute='inventory_hostname')
         | union([inventory_hostname] if __slurm_single_node_failure is defined else []) | sort | join(', ') }}
    __slurm_single_node_unchecked: >-
      {{ (__slurm_single_node_others + [inventory_hostname]) | map('extract', hostvars, 'slurm_single_node_result')
         | map('default', {}) | map(attribute='unchecked', default=false) | select | list is truthy }}
  when: inventory_hostname == __slurm_single_node_controller

- name: Keep the change, and let jobs start again
  gpunode.hpc.internal_slurm:
    step: keep
    slurm: "{{ __slurm_single_node_install }}"
    options:
      applied: "{{ {} if __slurm_single_node_failed else slurm_single_node_plan.applied }}"
      unchecked: >-
        {{ slurm_single_node_plan.can_undo
           and hostvars[__slurm_single_node_controller].__slurm_single_node_unchecked | default(true) }}
  when: slurm_single_node_plan.settle and not (__slurm_single_node_failed and slurm_single_node_plan.can_undo)

- name: Roll back to the previous files
  gpunode.hpc.internal_slurm:
    step: undo
    slurm: "{{ __slurm_single_node_install }}"
    options:
      queue_before: "{{ __slurm_single_node_begun.queue | default({}) }}"
      divided: "{{ __slurm_single_node_divided.layouts | default([]) }}"
  when: __slurm_single_node_failed and slurm_single_node_plan.can_undo
  register: __slurm_single_node_undone

- name: Report the failure
  ansible.builtin.fail:
    msg: |-
      {{ __slurm_single_node_failure | default('The change failed on ' ~ __slurm_single_node_failed_on ~ '.') }}
      {{ __slurm_single_node_undone.outcome | default('') }}
  when: __slurm_single_node_failed
