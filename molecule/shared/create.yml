---
- name: Create the test host
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Start the host
      ansible.builtin.command:
        chdir: "{{ playbook_dir }}/../../tests"
        argv:
          - "{{ ansible_playbook_python }}"
          - -m
          - hosts
          - create
          - "{{ molecule_ephemeral_directory }}/host"
          - --hostname={{ molecule_yml.platforms[0].hostname | default('gpu-test') }}
          - --gpus={{ molecule_yml.platforms[0].standin_gpus | default(0) }}
          - --equipment={{ molecule_yml.platforms[0].equipment | default('') }}
          - --peer={{ molecule_yml.platforms[1].name | default('') }}
      changed_when: true
      register: created

    - name: Show which kind of host was started
      ansible.builtin.debug:
        var: created.stdout
