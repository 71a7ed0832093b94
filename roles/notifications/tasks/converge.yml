---
- name: Gather facts and plan
  ansible.builtin.import_tasks: plan_files.yml

- name: Install Apprise
  ansible.builtin.include_role:
    name: gpunode.hpc.common
    tasks_from: packages
  vars:
    common_packages: "{{ __notifications_files.packages }}"
  when: __notifications_files.packages is truthy

- name: Install the command gpunode, which has the service
  ansible.builtin.include_role:
    name: gpunode.hpc.gpunode_command
  when: gpunode_command_plan is undefined and not __notifications_facts.notifier.is_current

- name: Write Slurm's mail program and the service's unit
  ansible.builtin.import_role:
    name: gpunode.hpc.common
    tasks_from: files
  vars:
    common_plan: "{{ __notifications_files }}"

- name: Prepare the file with the URLs
  gpunode.hpc.internal_plan:
    planner: notifications.secret_file
    role: notifications
    inputs:
      proxy: "{{ lookup('gpunode.hpc.internal_proxy') }}"
  register: __notifications_secret
  no_log: true

- name: Write the URLs, for root alone
  ansible.builtin.copy:
    dest: "{{ __notifications_secret.path }}"
    content: "{{ __notifications_secret.content }}"
    owner: root
    group: root
    mode: "0600"
  register: __notifications_written
  diff: false
  no_log: true

- name: Check the URLs with Apprise, and start the service
  gpunode.hpc.internal_host:
    step: start_notifier
  register: notifications_result
  when: __notifications_starts

- name: Show the summary of notifications
  gpunode.hpc.internal_summary:
    plan: "{{ notifications_plan.summary }}"
    result: "{{ notifications_result if __notifications_starts else {'checks': []} }}"
