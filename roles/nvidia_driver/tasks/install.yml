---
# The plan lists only what the host still lacks, so each task below is skipped once its work is done.
- name: Set up the repositories
  ansible.builtin.import_tasks: repositories.yml

- name: Install the driver
  ansible.builtin.import_tasks: driver.yml

- name: Add NVIDIA's repository, if no other has this driver's fabric manager
  ansible.builtin.include_tasks: repositories.yml
  when: nvidia_driver_plan.repository is truthy

- name: Install the fabric manager, CUDA, cuDNN, NCCL and the Container Toolkit
  ansible.builtin.import_tasks: extras.yml

- name: Hold the packages against upgrades
  ansible.builtin.import_tasks: holds.yml

- name: Keep nouveau out of the initramfs
  ansible.builtin.import_tasks: initramfs.yml
