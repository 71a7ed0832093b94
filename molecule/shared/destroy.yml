---
- name: Destroy the test host
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Stop the host and remove its files
      ansible.builtin.command:
        chdir: "{{ playbook_dir }}/../../tests"
        argv: ["{{ ansible_playbook_python }}", -m, hosts, destroy, "{{ molecule_ephemeral_directory }}/host"]
        removes: "{{ molecule_ephemeral_directory }}/host"
