---
- name: Reach the host as root
  ansible.builtin.import_role:
    name: gpunode.hpc.common
    tasks_from: root

- name: Let the hardware choose the roles
  ansible.builtin.import_role:
    name: gpunode.hpc.common
    tasks_from: look

- name: Check the hardware's roles before the first change
  ansible.builtin.include_tasks: check_hardware.yml
  when: common_site.hardware is truthy

- name: Check Slurm too
  ansible.builtin.import_role:
    name: "{{ __site_slurm_role }}"
    tasks_from: preflight
  vars:
    __slurm_single_node_known_gpus: "{{ common_gpus }}"
    __slurm_single_node_driver_coming: "{{ __site_coming.driver | default(false) }}"

- name: Check the features too
  ansible.builtin.include_role:
    name: gpunode.hpc.{{ __site_role }}
    tasks_from: preflight
  vars:
    __openmpi_cuda_toolkit_coming: "{{ __site_coming.toolkit | default(false) }}"
  loop: "{{ common_site.features }}"
  loop_control:
    loop_var: __site_role

- name: Set up RDMA and the driver, and prove them
  ansible.builtin.include_tasks: set_up_hardware.yml
  when: common_site.hardware is truthy

- name: Set up Slurm and prove it
  ansible.builtin.import_role:
    name: "{{ __site_slurm_role }}"
    tasks_from: converge

# After Slurm, which can run jobs without it.
- name: Set up GPUDirect and prove it
  ansible.builtin.include_role:
    name: gpunode.hpc.gpudirect
    tasks_from: "{{ 'main' if __site_coming.changes and not ansible_check_mode else 'converge' }}"
  when: "'gpudirect' in common_site.hardware"

# From its start, because it must see the Slurm that has just come.
- name: Set up each feature and prove it
  ansible.builtin.include_role:
    name: gpunode.hpc.{{ __site_role }}
  loop: "{{ common_site.features }}"
  loop_control:
    loop_var: __site_role
