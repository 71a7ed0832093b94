---
- name: Uninstall Slurm from the hosts
  hosts: "{{ lookup('gpunode.hpc.targets', 'any') }}"
  become: true
  gather_facts: false
  any_errors_fatal: true
  tasks:
    - name: Connect to the host as root
      ansible.builtin.import_role:
        name: gpunode.hpc.common
        tasks_from: root

    - name: Find the roles that have something to remove
      gpunode.hpc.internal_plan:
        planner: site.uninstall
      register: __uninstall_plan

    - name: Remove what each role has set up
      ansible.builtin.include_role:
        name: gpunode.hpc.{{ __uninstall_role }}
        tasks_from: uninstall
      loop: "{{ __uninstall_plan.roles }}"
      loop_control:
        loop_var: __uninstall_role
