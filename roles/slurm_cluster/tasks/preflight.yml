---
- name: Require the controller
  ansible.builtin.import_tasks: controller.yml

- name: Observe each host
  ansible.builtin.import_role:
    name: gpunode.hpc.slurm_single_node
    tasks_from: survey
  vars:
    __slurm_single_node_as_peer: true

- name: Check munge
  when: __slurm_single_node_with_munge
  block:
    - name: Check the controller's munge
      ansible.builtin.import_role:
        name: gpunode.hpc.munge
        tasks_from: preflight
      when: __slurm_cluster_controls

    - name: Check the nodes' munge
      ansible.builtin.import_tasks: key.yml

- name: Plan
  ansible.builtin.import_tasks: plan.yml

- name: Say what will change for Slurm
  ansible.builtin.debug:
    msg: "{{ __slurm_single_node_plan.changes }}"
  when: __slurm_single_node_plan.changes is truthy
