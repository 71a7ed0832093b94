---
# A new node that fails does so alone. Any other failure undoes the change on all hosts.
- name: List the hosts that the change broke
  ansible.builtin.set_fact:
    __slurm_single_node_broken: >-
      {{ __slurm_single_node_others | map('extract', hostvars) | selectattr('__slurm_single_node_failure', 'defined')
         | selectattr('slurm_single_node_plan.can_undo') | map(attribute='inventory_hostname')
         | union([inventory_hostname] if __slurm_single_node_failure is defined else []) | sort | join(', ') }}
  when: inventory_hostname == __slurm_single_node_controller

- name: Keep the new files, or put the previous ones back
  gpunode.hpc.internal_slurm:
    step: "{{ 'undo' if __slurm_single_node_failed_on else 'keep' }}"
    install: "{{ __slurm_single_node_install }}"
  when: slurm_single_node_plan.can_undo
  register: __slurm_single_node_settled

- name: Stop with the cause
  ansible.builtin.fail:
    msg: >-
      {{ [__slurm_single_node_failure | default('The change failed on ' ~ __slurm_single_node_failed_on ~ '.'),
          __slurm_single_node_settled.outcome | default('')] | select | join('\n') }}
  when: __slurm_single_node_failure is defined or __slurm_single_node_failed_on is truthy
