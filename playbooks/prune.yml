---
# As root, or with --become, it works on the shared builds; otherwise on those in the user's home folder.
- name: Remove the builds that nothing uses
  hosts: "{{ lookup('gpunode.hpc.targets') }}"
  gather_facts: false
  tasks:
    - name: Look for misspelt variables
      gpunode.hpc.internal_variable_names:

    - name: Find and remove the unused builds
      gpunode.hpc.internal_build_step:
        step: prune
        options:
          variables: {gpunode_prefix: "{{ gpunode_prefix | default('') }}"}
          days: "{{ gpunode_prune_days | default('') }}"
      register: __prune_result

    - name: Show the summary of the builds
      ansible.builtin.debug:
        msg: "{{ __prune_result.lines }}"
