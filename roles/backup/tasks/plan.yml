---
- name: Gather facts about the backups
  gpunode.hpc.internal_facts:
    parts: [backup]
    known: "{{ {'backup': common_facts.backup} if common_facts.backup is defined else {} }}"
  register: __backup_facts

- name: Plan the timer for backups
  gpunode.hpc.internal_plan:
    planner: backup.timer.plan
    role: backup
    inputs:
      host: "{{ __backup_facts.backup }}"
      daemons: "{{ slurm_single_node_plan.daemons | default([]) }}"
      remove: "{{ __backup_remove | default(false) }}"
  register: backup_plan
