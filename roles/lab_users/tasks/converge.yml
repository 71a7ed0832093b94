---
- name: Change the accounts
  when: not ansible_check_mode
  block:
    - name: Add the groups
      ansible.builtin.group:
        name: "{{ item.name }}"
        gid: "{{ item.gid }}"
      loop: "{{ lab_users_plan.groups }}"
      loop_control:
        label: "{{ item.name }}"

    # useradd's default password "!" marks the account as locked, and sshd without PAM then refuses even keys. "*"
    # disables password logins without locking the account.
    - name: Add, change, lock or unlock the users
      ansible.builtin.user:
        name: "{{ item.name }}"
        uid: "{{ item.uid }}"
        group: "{{ item.group }}"
        groups: "{{ item.groups }}"
        comment: "{{ item.comment }}"
        shell: "{{ item.shell }}"
        expires: "{{ item.expires or omit }}"
        create_home: "{{ item.create_home }}"
        password: "*"
        update_password: on_create
      loop: "{{ lab_users_plan.accounts }}"
      loop_control:
        label: "{{ item.name }}"

    - name: Make the homes private, write each user's SSH keys as that user, and record the list
      gpunode.hpc.internal_host:
        step: finish_users
        options:
          keys: "{{ lab_users_plan.ssh_keys }}"
          close: "{{ lab_users_plan.close }}"
          record: "{{ lab_users_plan.record }}"
      when: lab_users_plan.changes is truthy
      register: lab_users_result

- name: Show the summary of the users
  gpunode.hpc.internal_summary:
    plan: "{{ lab_users_plan.summary }}"
    result: {checks: []}
