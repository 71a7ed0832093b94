---
- name: Check that the planned Slurm can use the archive
  gpunode.hpc.internal_plan:
    planner: backup.copies.check_slurm
    inputs:
      manifest: "{{ __backup_chosen.manifest }}"
      planned: "{{ slurm_single_node_plan }}"

- name: Add the groups with their earlier ids
  ansible.builtin.group:
    name: "{{ item.key }}"
    gid: "{{ item.value }}"
  loop: "{{ __backup_restore_plan.groups | dict2items }}"
  when: not ansible_check_mode

# As in the role lab_users, "*" disables password logins without locking the account.
- name: Add the users with their earlier ids
  ansible.builtin.user:
    name: "{{ item.name }}"
    uid: "{{ item.uid }}"
    group: "{{ item.group or omit }}"
    groups: "{{ item.groups }}"
    comment: "{{ item.comment }}"
    home: "{{ item.home }}"
    shell: "{{ item.shell }}"
    expires: "{{ item.expiry_day * 86400 if item.expiry_day else omit }}"
    password: "*"
    umask: "077"
  loop: "{{ __backup_restore_plan.accounts }}"
  loop_control:
    label: "{{ item.name }}"
  when: not ansible_check_mode
