---
- name: Give all hosts one munge key
  ansible.builtin.import_tasks: munge.yml
  when: __slurm_single_node_with_munge

- name: Require the controller
  ansible.builtin.import_tasks: controller.yml

- name: See whether any host needs packages
  ansible.builtin.set_fact:
    __slurm_cluster_installs: >-
      {{ ansible_play_hosts | map('extract', hostvars, ['__slurm_single_node_plan', 'packages']) | select | list }}
  when: __slurm_cluster_controls

- name: Install Slurm
  ansible.builtin.include_tasks: install.yml
  when: __slurm_cluster_leader.__slurm_cluster_installs is truthy

- name: Make the change
  ansible.builtin.import_role:
    name: gpunode.hpc.slurm_single_node
    tasks_from: apply
  vars:
    __slurm_single_node_controller: "{{ __slurm_cluster_leader }}"

# A new node that fails does so alone.
- name: See whether it broke the controller, or a node that worked
  ansible.builtin.set_fact:
    __slurm_cluster_broken: >-
      {{ ansible_play_hosts | map('extract', hostvars) | selectattr('__slurm_single_node_failure', 'defined')
         | selectattr('__slurm_single_node_plan.can_undo') | map(attribute='inventory_hostname')
         | union([inventory_hostname] if __slurm_single_node_failure is defined else []) | sort | join(', ') }}
  when: __slurm_cluster_controls

- name: Keep it everywhere, or undo it everywhere
  ansible.builtin.import_role:
    name: gpunode.hpc.slurm_single_node
    tasks_from: settle
  vars:
    broken: "{{ __slurm_cluster_leader.__slurm_cluster_broken | default(__slurm_cluster_controller) }}"
    __slurm_single_node_undo: "{{ 'The change failed on ' ~ broken ~ '.' if broken else '' }}"

- name: Prove that the nodes work together
  gpunode.hpc.slurm_proof:
    prefix: "{{ slurm_single_node_prefix }}"
    config_dir: "{{ slurm_single_node_config_dir }}"
    nodes: "{{ __slurm_cluster_all_described | map(attribute='name') | list }}"
  when: __slurm_cluster_controls
  register: __slurm_cluster_proof

- name: Sum up the cluster
  ansible.builtin.debug:
    msg:
      proved: "{{ __slurm_cluster_proof.proved | default([]) }}"
      not proved: "{{ __slurm_cluster_proof.unproved | default([]) }}"
      notes: "{{ __slurm_cluster_plan.notes }}"
  when: __slurm_cluster_controls
