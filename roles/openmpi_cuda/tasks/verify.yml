---
- name: Find the MPI that these variables describe
  ansible.builtin.import_tasks: preflight.yml

- name: Run the check
  ansible.builtin.import_tasks: check.yml
  vars:
    __openmpi_cuda_force: true
