---
- name: Gather facts about munge and Slurm
  gpunode.hpc.internal_facts:
    parts: [munge, slurm]
  register: __slurm_single_node_facts

# munged supports only one key at a time. slurmctld is stopped during the switch, so that it starts no job and marks no
# node as down while the hosts have different keys.
- name: Change the key on all hosts or on none
  any_errors_fatal: true
  vars:
    __slurm_single_node_listed: "{{ lookup('gpunode.hpc.targets', 'layout').controller | default('') }}"
  block:
    - name: Choose the host that supplies the new key
      gpunode.hpc.internal_plan:
        planner: munge.rotation.plan
        inputs:
          host: "{{ __slurm_single_node_facts.slurm }}"
          own: "{{ inventory_hostname }}"
          controller: "{{ __slurm_single_node_listed if __slurm_single_node_listed in ansible_play_hosts else '' }}"
          present: >-
            {{ ansible_play_hosts | map('extract', hostvars, ['__slurm_single_node_facts', 'slurm', 'hostname']) | list
               if __slurm_single_node_listed == inventory_hostname else [] }}
          force: "{{ slurm_single_node_force }}"
      register: __slurm_single_node_rotation

    - name: Take the lock
      gpunode.hpc.internal_lock:
        step: take

    - name: Stage the new key
      ansible.builtin.import_role:
        name: gpunode.hpc.munge
        tasks_from: stage_key
      vars:
        common_facts: "{{ __slurm_single_node_facts }}"
        common_key_host: "{{ __slurm_single_node_rotation.key_host }}"

    - name: Stop slurmctld
      gpunode.hpc.internal_slurm:
        step: pause
        slurm: "{{ __slurm_single_node_install }}"
      when: inventory_hostname == __slurm_single_node_rotation.key_host

    - name: Restart munged with the new key
      gpunode.hpc.internal_munge:
        step: switch
        prefix: "{{ munge_prefix }}"

    - name: Start slurmctld
      gpunode.hpc.internal_slurm:
        step: resume
        slurm: "{{ __slurm_single_node_install }}"
      when: inventory_hostname == __slurm_single_node_rotation.key_host

    - name: Remove the staged key
      ansible.builtin.file:
        path: "{{ __slurm_single_node_facts.munge.paths['key-file'] }}.next"
        state: absent
  always:
    - name: Release the lock
      gpunode.hpc.internal_lock:
        step: release

- name: Check that a job runs
  ansible.builtin.import_tasks: verify.yml
