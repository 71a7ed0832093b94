---
- name: Load the archive, one run at a time
  when: inventory_hostname == __backup_controller
  block:
    - name: Take the lock
      gpunode.hpc.internal_lock:
        step: take

    - name: Create a private folder for the archive
      ansible.builtin.file:
        path: "{{ __backup_scratch }}"
        state: directory
        mode: "0700"

    - name: Copy the archive to the host
      ansible.builtin.copy:
        src: "{{ __backup_chosen.path }}"
        dest: "{{ __backup_scratch }}/archive"
        mode: "0600"
      diff: false

    - name: Replace the queue, the accounting and the records, and start Slurm again
      gpunode.hpc.internal_backup:
        step: restore
        options:
          folder: "{{ __backup_scratch }}"
          force: "{{ __backup_force }}"
      register: __backup_restore_result

    - name: Show the summary of the restore
      gpunode.hpc.internal_summary:
        plan:
          found: ["Restored {{ __backup_chosen.text }}"]
          notes: "{{ __backup_saved.notes }}"
        result: "{{ __backup_restore_result }}"
  always:
    - name: Remove the archive from the host
      ansible.builtin.file:
        path: "{{ __backup_scratch }}"
        state: absent

    - name: Release the lock
      gpunode.hpc.internal_lock:
        step: release

- name: Remove this run's test jobs from the compute node's records
  gpunode.hpc.internal_backup:
    step: forget_test_jobs
  when: inventory_hostname != __backup_controller
