---
- name: Install the programs for quotas and ACLs
  ansible.builtin.include_role:
    name: gpunode.hpc.common
    tasks_from: packages
  vars:
    common_packages: "{{ storage_plan.packages }}"
  when: storage_plan.packages is truthy

- name: Install the command gpunode, which adds the folders of later users
  ansible.builtin.include_role:
    name: gpunode.hpc.gpunode_command
  when: storage_plan.needs_command

# This comes before the settings, because the old ones tell a repeated run which limits to lift.
- name: Set the quotas
  gpunode.hpc.internal_host:
    step: set_quotas
    options:
      mount: "{{ storage_plan.mount }}"
      limits_mib: "{{ storage_plan.limits_mib }}"
  when: storage_plan.limits_mib is truthy

- name: Write or remove the folders, the settings and the logins' variables
  ansible.builtin.import_role:
    name: gpunode.hpc.common
    tasks_from: files
  vars:
    common_plan: "{{ storage_plan }}"

- name: Reload systemd
  ansible.builtin.systemd_service:
    daemon_reload: true
  when: storage_plan.reloads_systemd

- name: Add the users' scratch folders
  gpunode.hpc.internal_host:
    step: add_scratch_folders
    options:
      users: "{{ storage_plan.users }}"

- name: Create the groups' folders
  ansible.builtin.file:
    path: "{{ item.value }}"
    state: directory
    owner: root
    group: "{{ item.key }}"
    mode: "2770"
  loop: "{{ storage_plan.shared | dict2items }}"

- name: Let each group use the new files in its folder, whatever their owner's umask
  ansible.builtin.command:
    argv: [setfacl, --default, --modify, "user::rwx,group::rwx,other::-", "{{ item.value }}"]
  loop: "{{ storage_plan.shared | dict2items }}"
  changed_when: true

# The variable APPTAINER_BIND would do this too, but it makes apptainer build fail.
- name: Show the storage folder in containers, which inherit TMPDIR and the caches' paths
  ansible.builtin.blockinfile:
    path: "{{ item }}"
    marker: "# {mark} gpunode storage"
    block: bind path = {{ storage_plan.folder }}
    state: "{{ 'present' if storage_plan.folder else 'absent' }}"
  loop: "{{ storage_plan.apptainer }}"
