---
- name: Install the driver and the RDMA stack
  ansible.builtin.include_tasks: change_hardware.yml
  when: __site_hardware_changes
  tags: always

- name: Check RDMA and the driver
  ansible.builtin.import_tasks: hardware.yml
  vars:
    __site_phase: check
  when: not __site_hardware_changes

# The users come before Slurm, whose role registers them and checks that their jobs can run on every node.
- name: Set up the lab's users
  ansible.builtin.include_role:
    name: gpunode.hpc.lab_users
    tasks_from: converge
    apply: {tags: users}
  when: lab_users_plan is defined
  tags: users

- name: Set up the shared homes
  ansible.builtin.include_role:
    name: gpunode.hpc.shared_homes
    tasks_from: converge
    apply: {tags: users}
  when: shared_homes_plan is defined
  tags: users

- name: Set up munge and Slurm
  ansible.builtin.import_role:
    name: "{{ __site_slurm_role }}"
    tasks_from: converge
    rolespec_validate: false
  tags: slurm

- name: Make logins give way to jobs
  ansible.builtin.import_role:
    name: gpunode.hpc.login_limits
    tasks_from: converge
    rolespec_validate: false
  tags: logins

# The next two roles plan again if the driver has changed.
- name: Set up the sampler
  ansible.builtin.include_role:
    name: gpunode.hpc.gpu_monitor
    tasks_from: "{{ __site_replanned }}"
    rolespec_validate: false
    apply: {tags: monitor}
  tags: monitor

- name: Configure access to the GPUs
  ansible.builtin.include_role:
    name: gpunode.hpc.gpu_access
    tasks_from: "{{ __site_replanned }}"
    rolespec_validate: false
    apply: {tags: access}
  tags: access

- name: Set up the backups
  ansible.builtin.import_role:
    name: gpunode.hpc.backup
    tasks_from: converge
    rolespec_validate: false
  tags: backup

# GPUDirect comes after Slurm, which works without it. It plans again if the driver or the RDMA stack has changed.
- name: Set up GPUDirect
  ansible.builtin.include_role:
    name: gpunode.hpc.gpudirect
    tasks_from: "{{ __site_replanned }}"
    apply: {tags: rdma}
  when: "'gpudirect' in __site_plan.hardware"
  tags: rdma

- name: Warn that the features' additions to Slurm were skipped
  ansible.builtin.debug:
    msg: This feature adds to Slurm's configuration, which this run has skipped. Run again with the tag slurm too.
  when:
    - __site_plan.features is truthy and slurm_single_node_plan is undefined
    - query('varnames', '_slurm_contribution$') is truthy
  tags: always

# Each plans again, because it must see the Slurm that was just installed.
- name: Set up the features
  ansible.builtin.include_tasks: features.yml
  vars:
    __site_phase: main
  when: __site_plan.features is truthy
  tags: always

# This comes last, so that one user's broken home keeps nothing else from being set up.
- name: Check that every user can log in
  ansible.builtin.import_role:
    name: gpunode.hpc.lab_users
    tasks_from: require_logins
  tags: users
