---
- name: Check the list of users
  gpunode.hpc.internal_plan:
    planner: lab.user_list.read
    role: lab_users
  register: __lab_users_list

- name: Gather facts about their accounts
  gpunode.hpc.internal_host:
    step: users_facts
    options:
      wanted: "{{ __lab_users_list.users }}"
  register: __lab_users_facts

- name: Choose the ids that all hosts share
  gpunode.hpc.internal_plan:
    planner: lab.ids.allot
    inputs:
      hosts: >-
        {{ dict(__lab_users_hosts | zip(__lab_users_hosts | map('extract', hostvars, ['__lab_users_facts', 'users']))) }}
  when: inventory_hostname == __lab_users_hosts[0]
  register: __lab_users_ids

- name: Plan this host's accounts
  gpunode.hpc.internal_plan:
    planner: lab.users.plan
    inputs:
      facts: "{{ __lab_users_facts.users }}"
      ids: "{{ hostvars[__lab_users_hosts[0]].__lab_users_ids }}"
      inventory_name: "{{ inventory_hostname }}"
  register: lab_users_plan

- name: Show the planned changes to the accounts
  ansible.builtin.debug:
    msg: "{{ lab_users_plan.changes }}"
  changed_when: ansible_check_mode
  when: lab_users_plan.changes is truthy
