---
- name: Gather facts and choose the roles
  tags: always
  block:
    - name: Look for misspelt variables
      gpunode.hpc.internal_variable_names:

    - name: Gather facts about the host
      gpunode.hpc.internal_facts:
        parts: [hardware, slurm, slurm_check, gpu_monitor, gpu_access, login_limits, backup]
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
