---
# The features of site.yml, in the order in which they are set up. The tag is the feature's name in
# gpunode_features. A new role needs only an entry here: see docs/contributing.md.
- name: Open MPI
  ansible.builtin.include_role:
    name: gpunode.hpc.openmpi_cuda
    tasks_from: "{{ __site_phase }}"
    apply: {tags: mpi}
  when: "'openmpi_cuda' in __site_plan.features"
  tags: mpi

- name: ChainerMN
  ansible.builtin.include_role:
    name: gpunode.hpc.chainermn_env
    tasks_from: "{{ __site_phase }}"
    apply: {tags: chainermn}
  when: "'chainermn_env' in __site_plan.features"
  tags: chainermn

- name: TensorFlow
  ansible.builtin.include_role:
    name: gpunode.hpc.tf_source_build
    tasks_from: "{{ __site_phase }}"
    apply: {tags: tensorflow}
  when: "'tf_source_build' in __site_plan.features"
  tags: tensorflow

- name: Containers
  ansible.builtin.include_role:
    name: gpunode.hpc.containers
    tasks_from: "{{ __site_phase }}"
    apply: {tags: containers}
  when: "'containers' in __site_plan.features"
  tags: containers

# This comes after the containers, because it adds to Apptainer's configuration.
- name: Storage
  ansible.builtin.include_role:
    name: gpunode.hpc.storage
    tasks_from: "{{ __site_phase }}"
    apply: {tags: storage}
  when: "'storage' in __site_plan.features"
  tags: storage

- name: Notifications
  ansible.builtin.include_role:
    name: gpunode.hpc.notifications
    tasks_from: "{{ __site_phase }}"
    apply: {tags: notifications}
  when: "'notifications' in __site_plan.features"
  tags: notifications
