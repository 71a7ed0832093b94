---
- name: Install munge
  ansible.builtin.include_tasks: install.yml
  when: munge_plan.packages is truthy

- name: Create munge's account, folders and unit
  ansible.builtin.import_role:
    name: gpunode.hpc.common
    tasks_from: files
  vars:
    common_plan: "{{ munge_plan }}"

- name: Install the key
  gpunode.hpc.internal_munge:
    step: install_key
    prefix: "{{ munge_prefix }}"
    key: "{{ munge_key }}"
    key_from_file: "{{ __munge_key_from_file }}"
    options:
      backup: "{{ munge_plan.key.backup }}"
  when: munge_plan.key.changes is truthy and not munge_plan.key.from_host

- name: Copy the key of munge_key_host
  when: munge_plan.key.from_host and not ansible_check_mode
  block:
    - name: Stop if munge_key_host has failed
      ansible.builtin.fail:
        msg: "{{ munge_key_host }} has failed or is not in this run, so this host cannot get its munge key."
      when: munge_key_host not in ansible_play_hosts

    - name: Read the key from munge_key_host
      ansible.builtin.slurp:
        src: "{{ hostvars[munge_key_host].munge_plan.key.path }}"
      delegate_to: "{{ munge_key_host or inventory_hostname }}"
      no_log: true
      register: __munge_shared_key

    - name: Install the copied key
      gpunode.hpc.internal_munge:
        step: install_key
        prefix: "{{ munge_prefix }}"
        key: "{{ __munge_shared_key.content }}"
        options:
          backup: "{{ munge_plan.key.backup }}"

- name: Start or restart munged
  gpunode.hpc.internal_munge:
    step: start
    prefix: "{{ munge_prefix }}"

- name: Check munge
  ansible.builtin.import_tasks: verify.yml
