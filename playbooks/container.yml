---
# Runs during an image build or in a running container. It needs no systemd, kernel modules or GPU.
- name: Install RDMA libraries, MPI and ChainerMN in a container
  hosts: "{{ lookup('gpunode.hpc.targets') }}"
  become: true
  gather_facts: false
  tasks:
    - name: Connect to the container as root
      ansible.builtin.import_role:
        name: gpunode.hpc.common
        tasks_from: root

    # An image that is being built does not always look like a container.
    - name: Install user space only, and mpi4py for python3 unless other interpreters are named
      ansible.builtin.set_fact:
        ofed_user_space_only: true
        openmpi_cuda_pythons: "{{ openmpi_cuda_pythons | default(['python3'], true) }}"

    - name: Choose the roles
      gpunode.hpc.internal_plan:
        planner: site.container
        inputs:
          asked: "{{ gpunode_features | default(['chainermn']) }}"
      register: __container_plan

    - name: Check RDMA before the first change
      ansible.builtin.import_role:
        name: gpunode.hpc.ofed
        tasks_from: preflight

    - name: Check MPI and the features before the first change
      ansible.builtin.include_role:
        name: gpunode.hpc.{{ __container_role }}
        tasks_from: preflight
      loop: "{{ __container_plan.roles }}"
      loop_control:
        loop_var: __container_role

    - name: Install RDMA's libraries
      ansible.builtin.import_role:
        name: gpunode.hpc.ofed
        tasks_from: converge

    # Run each role in full, so that it plans again and UCX is built with the verbs libraries that were just installed.
    - name: Set up and check MPI and the features
      ansible.builtin.include_role:
        name: gpunode.hpc.{{ __container_role }}
      loop: "{{ __container_plan.roles }}"
      loop_control:
        loop_var: __container_role
