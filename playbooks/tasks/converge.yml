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

- name: Set up munge and Slurm
  ansible.builtin.import_role:
    name: "{{ __site_slurm_role }}"
    tasks_from: converge
    rolespec_validate: false
  tags: slurm

# After Slurm, which can run jobs without it. It plans again if the driver or the RDMA stack has changed.
- name: Set up GPUDirect
  ansible.builtin.include_role:
    name: gpunode.hpc.gpudirect
    tasks_from: "{{ 'main' if __site_hardware_changes and not ansible_check_mode else 'converge' }}"
    apply: {tags: rdma}
  when: "'gpudirect' in __site_plan.hardware"
  tags: rdma

# Each plans again, because it must see the Slurm that was just installed.
- name: Set up the features
  ansible.builtin.import_tasks: features.yml
  vars:
    __site_phase: main
