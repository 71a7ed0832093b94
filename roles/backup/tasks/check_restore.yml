---
- name: Check the compute node
  gpunode.hpc.internal_backup:
    step: refuse_running_jobs
    options:
      force: "{{ __backup_force }}"
  when: inventory_hostname != __backup_controller

- name: Check the archive and the host
  when: inventory_hostname == __backup_controller
  block:
    - name: Read the host's name
      ansible.builtin.setup:
        gather_subset: ["!all", "!min", platform]

    - name: Choose the archive, and check all of it
      gpunode.hpc.internal_plan:
        planner: backup.copies.choose
        inputs:
          given: "{{ gpunode_backup_dir | default('') }}"
          hostname: "{{ ansible_facts['hostname'] }}"
          is_only_host: "{{ common_controller | default('') is truthy or ansible_play_hosts_all | length == 1 }}"
      register: __backup_chosen

    - name: Refuse a host that has history, and plan its accounts
      gpunode.hpc.internal_backup:
        step: plan_restore
        options:
          manifest: "{{ __backup_chosen.manifest }}"
      register: __backup_restore_plan

    - name: Read the settings and the munge key from the archive
      gpunode.hpc.internal_output:
        writer: backup.copies.variables
        inputs:
          path: "{{ __backup_chosen.path }}"
      no_log: true
      register: __backup_saved

    - name: Use the settings that this run lacks # noqa: var-naming[no-jinja]
      ansible.builtin.set_fact:
        "{{ item }}": "{{ __backup_saved.variables[item] }}"
      loop: "{{ __backup_saved.variables | list }}"
      no_log: true

    - name: Show what is restored
      ansible.builtin.debug:
        msg:
          - Restore {{ __backup_chosen.text }}, in {{ __backup_chosen.path }}
          - "Add the accounts: {{ __backup_restore_plan.accounts | map(attribute='name') | join(', ') or 'none' }}"
      changed_when: ansible_check_mode
