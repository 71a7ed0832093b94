---
- name: Install NFS
  ansible.builtin.include_role:
    name: gpunode.hpc.common
    tasks_from: packages
  vars:
    common_packages: "{{ shared_homes_plan.packages }}"
  when: shared_homes_plan.packages is truthy

- name: Change the exports and the mounts
  when: not ansible_check_mode
  block:
    - name: Unmount the folders that are no longer shared
      gpunode.hpc.internal_host:
        step: unmount
        options:
          folders: "{{ shared_homes_plan.unmount }}"
      when: shared_homes_plan.unmount is truthy

    - name: Write or remove the controller's list of exports
      ansible.builtin.import_role:
        name: gpunode.hpc.common
        tasks_from: files
      vars:
        common_plan: "{{ shared_homes_plan }}"

    - name: Start the NFS server
      ansible.builtin.systemd_service:
        name: nfs-server
        state: started
        enabled: true
      when: shared_homes_plan.serves

    # This runs every time, in case the previous run was interrupted after it had written the exports.
    - name: Load the list of exports
      ansible.builtin.command: exportfs -r
      changed_when: false
      when: shared_homes_plan.serves or shared_homes_plan.obsolete is truthy

    - name: Let sshd read the keys in shared homes under SELinux
      ansible.builtin.command: setsebool -P use_nfs_home_dirs on
      changed_when: true
      when: shared_homes_plan.allows_homes_in_selinux

    - name: List the mounts in /etc/fstab
      ansible.builtin.blockinfile:
        path: /etc/fstab
        marker: "# {mark} shared_homes of gpunode.hpc"
        block: "{{ shared_homes_plan.fstab | join('\n') }}"
        create: true
        mode: "0644"
      when: shared_homes_plan.fstab is not none

    - name: Mount each folder, and check that it comes from the controller
      gpunode.hpc.internal_host:
        step: mount
        options:
          share: "{{ __shared_homes_share }}"
      when: shared_homes_plan.checks_mounts
      register: shared_homes_result

- name: Show the summary of the shared homes
  gpunode.hpc.internal_summary:
    plan: "{{ shared_homes_plan.summary }}"
    result: "{{ shared_homes_result if shared_homes_plan.checks_mounts else {'checks': []} }}"
  when: shared_homes_plan.serves or shared_homes_plan.checks_mounts
