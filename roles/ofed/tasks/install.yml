---
# The plan lists only what the host still lacks, so each task below is skipped once its work is done.
- name: Allow locked memory, and keep the names of the adapters
  ansible.builtin.include_role:
    name: gpunode.hpc.common
    tasks_from: files
  vars:
    common_plan: "{{ ofed_plan.settings }}"

- name: Update the package lists
  ansible.builtin.include_role:
    name: gpunode.hpc.common
    tasks_from: package_lists
  when: ofed_plan.needs_offers

- name: Plan again, with the available package versions
  ansible.builtin.include_tasks: replan.yml
  when: ofed_plan.needs_offers

- name: Install the distribution's rdma-core, its libraries and its tools
  ansible.builtin.include_role:
    name: gpunode.hpc.common
    tasks_from: packages
  vars:
    common_packages: "{{ ofed_plan.software.distribution_packages }}"
  when: ofed_plan.software.distribution_packages is defined

- name: Install DOCA-OFED
  ansible.builtin.include_tasks: doca.yml
  when: ofed_plan.software.doca_packages is defined

- name: Install MLNX_OFED
  ansible.builtin.include_tasks: mlnx_ofed.yml
  when: ofed_plan.software.installer is defined

- name: Plan again, with the installed stack
  ansible.builtin.include_tasks: replan.yml

- name: Install the subnet manager
  ansible.builtin.include_role:
    name: gpunode.hpc.common
    tasks_from: packages
  vars:
    common_packages: "{{ ofed_plan.subnet_manager_packages }}"
  when: ofed_plan.subnet_manager_packages is truthy
