---
- name: Gather facts and plan
  ansible.builtin.import_tasks: plan.yml

- name: Plan to take the key of munge_key_host
  ansible.builtin.include_tasks: plan.yml
  vars:
    __munge_known: "{{ __munge_facts }}"
    __munge_shared_digest: "{{ hostvars[munge_key_host].munge_plan.key.digest | default('') }}"
  when: munge_key_host not in [none, '', inventory_hostname]

- name: Tell other roles where munged listens
  ansible.builtin.set_fact:
    munge_socket: "{{ munge_plan.socket }}"

- name: Show the planned changes to munge
  ansible.builtin.debug:
    msg: "{{ munge_plan.changes }}"
  changed_when: ansible_check_mode
  when: munge_plan.changes is truthy
