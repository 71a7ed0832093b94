---
- name: Check whether homes are shared
  gpunode.hpc.internal_plan:
    planner: lab.homes.choose
    role: shared_homes
    inputs:
      controller: "{{ __shared_homes_server }}"
  when: __shared_homes_remove is undefined
  register: __shared_homes_choice

- name: List the folders that the controller shares
  gpunode.hpc.internal_host:
    step: homes_offer
    options:
      folders: "{{ shared_homes_folders }}"
      coming: "{{ lab_users_plan.new_homes | default([]) }}"
      address: "{{ slurm_cluster_address | default('') }}"
      ansible_host: "{{ ansible_host | default(inventory_hostname) }}"
  when: __shared_homes_is_on and inventory_hostname == __shared_homes_server
  register: __shared_homes_offer

- name: Check that the controller is part of the run
  ansible.builtin.fail:
    msg: The homes come from {{ __shared_homes_server }}, which has failed or is not in this run. Include it.
  when: __shared_homes_is_on and __shared_homes_server not in ansible_play_hosts

- name: Gather facts about exports, mounts, and the files that a mount would hide
  gpunode.hpc.internal_host:
    step: homes_facts
    options:
      share: "{{ __shared_homes_share }}"
      is_server: "{{ inventory_hostname == __shared_homes_server }}"
      systems: "{{ __shared_homes_systems }}"
  register: __shared_homes_facts

- name: Plan the exports and the mounts
  gpunode.hpc.internal_plan:
    planner: lab.homes.plan
    inputs:
      facts: "{{ __shared_homes_facts.homes }}"
      share: "{{ __shared_homes_share }}"
      is_server: "{{ inventory_hostname == __shared_homes_server }}"
      nodes: "{{ __shared_homes_nodes if inventory_hostname == __shared_homes_server else [] }}"
  register: shared_homes_plan

- name: Show the planned changes to the shared homes
  ansible.builtin.debug:
    msg: "{{ shared_homes_plan.changes }}"
  changed_when: ansible_check_mode
  when: shared_homes_plan.changes is truthy
