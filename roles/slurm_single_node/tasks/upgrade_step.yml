---
# Each attempt waits for a minute.
- name: Wait for the jobs that would not survive the upgrade
  gpunode.hpc.internal_slurm:
    step: await_upgrade
    slurm: "{{ __slurm_single_node_install }}"
    options:
      target: "{{ __slurm_single_node_build.recipes[-1].version }}"
  when: inventory_hostname == __slurm_single_node_controller
  register: __slurm_single_node_running
  until: __slurm_single_node_running.jobs | default([]) is falsy
  retries: "{{ [__slurm_single_node_build.wait_minutes - 1, 1] | max }}"
  delay: 1

- name: Select the next release's build
  ansible.builtin.set_fact:
    __slurm_single_node_next: "{{ __slurm_single_node_built[__slurm_single_node_step].path }}"

- name: Configure, start and check that release
  ansible.builtin.import_tasks: main.yml
