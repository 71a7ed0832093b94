---
# Every task runs on the controller. An inventory only supplies variables, and no host is contacted.
- name: Show the files that site.yml would write
  hosts: "{{ lookup('gpunode.hpc.targets') }}"
  gather_facts: false
  vars:
    __site_slurm_role: gpunode.hpc.slurm_single_node
  tasks:
    - name: Look for misspelt variables
      gpunode.hpc.internal_variable_names:

    - name: Read the snapshot
      gpunode.hpc.internal_plan:
        planner: preview.read
      register: __site_facts

    - name: Choose the roles
      gpunode.hpc.internal_plan:
        planner: site.plan
        inputs:
          hardware: "{{ __site_facts.hardware }}"
          features: "{{ gpunode_features | default([]) }}"
      register: __site_plan

    - name: Plan as site.yml does, without the features
      ansible.builtin.import_tasks: tasks/preflight.yml
      vars:
        common_facts: "{{ __site_facts }}"

    - name: Explain why no GPU is shown
      ansible.builtin.debug:
        msg: No driver ran when the snapshot was made, so Slurm's files are shown without GPUs.
      when: nvidia_driver_plan.driver_coming | default(false)

    - name: Show the plans
      gpunode.hpc.internal_output:
        writer: preview.show
        inputs:
          plans: >-
            {{ query('ansible.builtin.vars', 'ofed_plan', 'nvidia_driver_plan', 'munge_plan', 'gpunode_command_plan',
                     'slurm_single_node_plan', 'login_limits_plan', 'gpu_monitor_plan', 'backup_plan',
                     'gpudirect_plan', default='') | select | list }}
