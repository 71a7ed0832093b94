---
- name: Gather facts and choose the roles
  tags: always
  block:
    - name: Look for misspelt variables
      gpunode.hpc.internal_variable_names:

    - name: Gather facts about the host
      gpunode.hpc.internal_facts:
        parts: [hardware, slurm, slurm_check, gpu_monitor, gpu_access, login_limits]
        in_cluster: "{{ __site_slurm_role == 'gpunode.hpc.slurm_cluster' }}"
      register: __site_facts

    - name: Choose the roles
      gpunode.hpc.internal_plan:
        planner: site.plan
        inputs:
          hardware: "{{ __site_facts.hardware }}"
          features: "{{ gpunode_features | default([]) }}"
          tags: "{{ ansible_run_tags | list }}"
          variables_set: "{{ query('varnames', '^(storage_dir|notifications_urls)$') }}"
      register: __site_plan

    - name: Show the skipped roles
      gpunode.hpc.internal_summary:
        plan: {found: "{{ __site_plan.notes }}"}
        result: {checks: []}
      when: __site_plan.notes is truthy

- name: Check all roles before the first change
  ansible.builtin.import_tasks: preflight.yml
  vars:
    common_facts: "{{ __site_facts }}"

- name: Ask before resetting variables that the last run set
  gpunode.hpc.internal_output:
    writer: dropped_settings.confirm
    inputs:
      known: "{{ __site_facts.settings }}"
  tags: always

- name: Set up the host
  ansible.builtin.import_tasks: converge.yml
  vars:
    __site_hardware_changes: >-
      {{ __site_hardware_changed is defined
         or (ofed_plan.changes | default([]) + nvidia_driver_plan.changes | default([])) is truthy }}
    __site_replanned: "{{ 'main' if __site_hardware_changes and not ansible_check_mode else 'converge' }}"
