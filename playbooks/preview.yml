---
# Every task runs on the controller. An inventory only lends its variables.
- name: Show the files that site.yml would write
  hosts: "{{ lookup('gpunode.hpc.targets') }}"
  gather_facts: false
  tasks:
    - name: Look for misspelt variables
      gpunode.hpc.variable_names:

    - name: Read the snapshot
      gpunode.hpc.preview:
      register: __preview

    - name: Let its hardware choose the roles
      ansible.builtin.import_role:
        name: gpunode.hpc.common
        tasks_from: choose
      vars:
        common_gpus: "{{ __preview.snapshot.gpus }}"
        __common_rdma: "{{ __preview.snapshot.rdma }}"

    - name: Plan each role
      ansible.builtin.include_role:
        name: gpunode.hpc.{{ __preview_role }}
        tasks_from: preview
      vars:
        __common_snapshot: "{{ __preview.snapshot }}"
      loop: "{{ common_site.hardware + ['slurm_single_node'] }}"
      loop_control:
        loop_var: __preview_role

    - name: Show the plans
      gpunode.hpc.preview:
        plans: >-
          {{ query('ansible.builtin.vars', '__ofed_plan', '__nvidia_driver_plan', '__munge_plan',
                   '__slurm_single_node_plan', '__gpudirect_plan', default='') | select | list }}
