---
- name: Observe the RDMA stack
  gpunode.hpc.ofed_info:
    variables: "{{ __ofed_variables }}"
    packages: "{{ __ofed_packages }}"
    done: "{{ __ofed_done }}"
  register: __ofed_found

- name: Plan from that
  ansible.builtin.import_tasks: decide.yml
