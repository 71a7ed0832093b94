---
- name: Run each role's preflight checks
  vars:
    __site_phase: preflight
    # Tells the later roles what the hardware roles are going to install, which the facts do not show yet.
    common_pending:
      changes: >-
        {{ ((ofed_plan.changes | default([]) + nvidia_driver_plan.changes | default([])) is truthy)
           if __site_facts.live else nvidia_driver_plan.driver_coming | default(false) }}
      driver: "{{ nvidia_driver_plan.driver_coming | default(false) }}"
      toolkit: "{{ nvidia_driver_plan.toolkit_coming | default(false) }}"
  block:
    - name: Check RDMA and the driver
      ansible.builtin.import_tasks: hardware.yml

    - name: Check GPUDirect
      ansible.builtin.include_role:
        name: gpunode.hpc.gpudirect
        tasks_from: preflight
        apply: {tags: rdma}
      when: "'gpudirect' in __site_plan.hardware"
      tags: rdma

    - name: Check the lab's users
      ansible.builtin.include_role:
        name: gpunode.hpc.lab_users
        tasks_from: preflight
        apply: {tags: users}
      when: lab_users | default([]) is truthy and __site_facts.live and __site_accounts_pending is undefined
      tags: users

    - name: Check the shared homes
      ansible.builtin.include_role:
        name: gpunode.hpc.shared_homes
        tasks_from: preflight
        apply: {tags: users}
      when: shared_homes_enabled | default(none) not in [none, ''] and __site_facts.live
      tags: users

    # The features come before Slurm, because they may contribute to its configuration.
    - name: Check the features
      ansible.builtin.include_tasks: features.yml
      when: __site_plan.features is truthy and __site_facts.live
      tags: always

    - name: Check munge and Slurm
      ansible.builtin.import_role:
        name: "{{ __site_slurm_role }}"
        tasks_from: preflight
      tags: slurm

    - name: Check the sampler's settings
      ansible.builtin.import_role:
        name: gpunode.hpc.gpu_monitor
        tasks_from: preflight
        rolespec_validate: false
      tags: monitor

    - name: Check the limits for logins
      ansible.builtin.import_role:
        name: gpunode.hpc.login_limits
        tasks_from: preflight
        rolespec_validate: false
      tags: logins

    - name: Check the settings for access to the GPUs
      ansible.builtin.import_role:
        name: gpunode.hpc.gpu_access
        tasks_from: preflight
        rolespec_validate: false
      when: __site_facts.live
      tags: access

    - name: Check the settings for backups
      ansible.builtin.import_role:
        name: gpunode.hpc.backup
        tasks_from: preflight
        rolespec_validate: false
      tags: backup
