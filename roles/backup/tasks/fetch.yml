---
- name: Plan the backup
  ansible.builtin.import_tasks: plan.yml

- name: Check the folder on the controller
  gpunode.hpc.internal_output:
    writer: backup.copies.prepare
    inputs:
      given: "{{ gpunode_backup_dir | default('') }}"
  when: backup_plan.is_controller
  register: __backup_local

- name: Make an archive and fetch it
  when: backup_plan.is_controller and not ansible_check_mode
  block:
    - name: Make an archive on the host
      ansible.builtin.command:
        argv: "{{ backup_plan.command }}"
      changed_when: true
      failed_when: false
      register: __backup_made

    - name: Report why there is no archive
      ansible.builtin.fail:
        msg: >-
          {{ __backup_made.stderr if __backup_made.rc == 1 else
             'The backup was killed, or this host lacks the current command gpunode. Run site.yml, and try again.' }}
      when: __backup_made.rc != 0

    - name: Fetch the archive
      ansible.builtin.fetch:
        src: "{{ __backup_made.stdout }}"
        dest: "{{ __backup_local.incoming }}/archive"
        flat: true
      no_log: true

    - name: Check the archive, and let only its owner read it
      gpunode.hpc.internal_output:
        writer: backup.copies.keep
        inputs:
          incoming: "{{ __backup_local.incoming }}"
      register: __backup_kept

    - name: Show where the backup is
      gpunode.hpc.internal_summary:
        plan:
          found: ["The backup is in {{ __backup_kept.archive }}"]
          notes: ["It holds secrets, but not the files of the users. Keep a copy on another machine."]
        result: {checks: []}
  always:
    - name: Remove what is left of the transfer
      gpunode.hpc.internal_output:
        writer: backup.copies.discard
        inputs:
          incoming: "{{ __backup_local.incoming }}"
