---
- name: Refuse while jobs run, and list what would be removed
  gpunode.hpc.internal_slurm: &removal
    step: uninstall
    slurm: "{{ __slurm_single_node_install }}"
    options:
      munge_prefix: "{{ munge_prefix | default('') }}"
      purge: "{{ gpunode_purge | default(false) }}"
  check_mode: true
  changed_when: false
  register: __slurm_single_node_removal

- name: Show what is removed and what stays
  ansible.builtin.debug:
    msg: "{{ __slurm_single_node_removal.changes + __slurm_single_node_removal.notes }}"

- name: Remove Slurm and munge, one run at a time
  block:
    - name: Take the lock
      gpunode.hpc.internal_lock:
        step: take

    - name: Stop the daemons, and remove or restore the files
      gpunode.hpc.internal_slurm: *removal

    - name: Remove the packages that the collection installed
      ansible.builtin.package:
        name: "{{ __slurm_single_node_removal.packages }}"
        state: absent
      when: __slurm_single_node_removal.packages is truthy
  always:
    - name: Release the lock
      gpunode.hpc.internal_lock:
        step: release
