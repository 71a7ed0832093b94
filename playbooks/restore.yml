---
- name: Make a new host into the server of a backup
  hosts: "{{ lookup('gpunode.hpc.targets', 'any') }}"
  become: true
  gather_facts: false
  any_errors_fatal: true
  vars:
    __restore_layout: "{{ lookup('gpunode.hpc.targets', 'layout') }}"
    __restore_is_cluster: "{{ lookup('gpunode.hpc.targets', 'any') == __restore_layout.pattern | default('') }}"
    __restore_resumes: "{{ hostvars[common_controller or inventory_hostname].__backup_restore_plan.resumes }}"
    __site_slurm_role: gpunode.hpc.{{ 'slurm_cluster' if __restore_is_cluster else 'slurm_single_node' }}
    common_controller: "{{ __restore_layout.controller if __restore_is_cluster else '' }}"
  tasks:
    - name: Connect to the host as root
      ansible.builtin.import_role:
        name: gpunode.hpc.common
        tasks_from: root

    - name: Check the archive and the host
      ansible.builtin.import_role:
        name: gpunode.hpc.backup
        tasks_from: check_restore

    - name: Set up the host
      ansible.builtin.include_tasks: tasks/rebuild.yml
      when: not __restore_resumes

    - name: Load the archive
      ansible.builtin.import_role:
        name: gpunode.hpc.backup
        tasks_from: restore
      when: not ansible_check_mode
