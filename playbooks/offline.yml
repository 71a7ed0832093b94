---
# It changes nothing on the hosts, and needs no root there.
- name: Gather the downloads that the hosts will need
  hosts: "{{ lookup('gpunode.hpc.targets', 'any') }}"
  gather_facts: false
  any_errors_fatal: true
  roles:
    - gpunode.hpc.common
  tasks:
    - name: Find the distribution
      ansible.builtin.import_role:
        name: gpunode.hpc.common
        tasks_from: facts

    - name: Choose the roles
      gpunode.hpc.internal_plan:
        planner: offline.choice.plan
        inputs:
          variables: "{{ __offline_variables }}"
      register: __offline_plan
      vars:
        __offline_variables:
          playbooks: "{{ gpunode_playbooks | default('site') }}"
          features: "{{ gpunode_features | default('') }}"
          installer: "{{ ofed_installer | default({}) }}"
          gdrcopy: "{{ gpudirect_gdrcopy | default(false) }}"
          gdrcopy_version: "{{ gpudirect_gdrcopy_version | default('') }}"
          gdrcopy_source: "{{ gpudirect_gdrcopy_source | default({}) }}"
          distribution: "{{ ansible_facts['distribution'] }}"
          slurm:
            source: "{{ slurm_single_node_source | default('') }}"
            version: "{{ slurm_single_node_version | default('') }}"

    - name: Plan each role for this host
      ansible.builtin.include_role:
        name: gpunode.hpc.{{ __offline_role }}
        tasks_from: plan_first
      vars:
        common_planning_only: true
      loop: "{{ __offline_plan.roles }}"
      loop_control:
        loop_var: __offline_role

    - name: Collect the plans
      ansible.builtin.set_fact:
        __offline_plans: "{{ query('ansible.builtin.vars', '__offline_plan', *__offline_plan.plans) }}"

    - name: Fetch and check the files
      gpunode.hpc.internal_output:
        writer: offline.output.download
        inputs:
          plans: "{{ ansible_play_batch | map('extract', hostvars, '__offline_plans') | flatten(1) }}"
      when: inventory_hostname == ansible_play_batch[0]
