---
- name: Plan munge
  ansible.builtin.import_role:
    name: gpunode.hpc.munge
    tasks_from: preview
  when: __slurm_single_node_with_munge

- name: Take the snapshot for the host
  ansible.builtin.set_fact:
    __slurm_single_node_gpus: "{{ __common_snapshot.gpus }}"
    __slurm_single_node_cpus:
      topology: "{{ __common_snapshot.topology }}"
    __slurm_single_node_found:
      host: "{{ __common_snapshot.slurm_single_node }}"
    __slurm_single_node_driver_coming: "{{ __nvidia_driver_plan.driver_coming | default(false) }}"

- name: Plan from that
  ansible.builtin.import_tasks: decide.yml

- name: Say what cannot be seen yet
  ansible.builtin.debug:
    msg: No driver ran when the snapshot was made, so Slurm's files are shown without GPUs.
  when: __slurm_single_node_driver_coming
