---
- name: Gather facts about access to the GPUs
  gpunode.hpc.internal_facts:
    parts: [gpu_access]
    known: "{{ common_facts | default({}) }}"
  register: __gpu_access_facts

- name: Plan access to the GPUs
  gpunode.hpc.internal_plan:
    planner: access.plan
    role: gpu_access
    inputs:
      facts: "{{ __gpu_access_facts }}"
      left_out: "{{ slurm_single_node_plan.record.left_out | default('') }}"
      remove: "{{ __gpu_access_remove | default(false) }}"
  register: gpu_access_plan

- name: Show the planned changes to access to the GPUs
  ansible.builtin.debug:
    msg: "{{ gpu_access_plan.changes }}"
  changed_when: ansible_check_mode
  when: gpu_access_plan.changes is truthy

- name: Ask before removing the restriction if its variable is not set
  gpunode.hpc.internal_output:
    writer: dropped_settings.ask
    inputs:
      warning: >-
        The last run set gpu_access_only_through_slurm, and this run does not, so logins can open the GPUs again. To keep
        the setting, give it to every run, for example in settings.yml.
      prompts: "{{ inventory_hostname == ansible_play_batch[0] }}"
  when:
    - gpu_access_plan.lifts and __gpu_access_remove is undefined
    - "'gpu_access_only_through_slurm' not in hostvars[inventory_hostname]"
