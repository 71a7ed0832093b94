---
- name: Change the host, one run at a time
  block:
    - name: Take the lock
      gpunode.hpc.internal_lock:
        step: take
        options:
          unchanged: "{{ slurm_single_node_plan.unchanged }}"
      when: >-
        slurm_single_node_plan.unchanged is truthy
        or (munge_plan.changes | default([]) + gpunode_command_plan.changes) is truthy
      register: __slurm_single_node_lock

    - name: Apply the plan
      ansible.builtin.import_tasks: apply.yml
  always:
    - name: Release the lock
      gpunode.hpc.internal_lock:
        step: release
      when: __slurm_single_node_lock is not skipped

- name: Show the summary of Slurm
  gpunode.hpc.internal_summary:
    plan: "{{ slurm_single_node_plan.summary }}"
    result: "{{ (slurm_single_node_result is skipped and slurm_single_node_plan.checked) or slurm_single_node_result }}"

- name: Check that the nodes work together
  ansible.builtin.include_tasks: check_cluster.yml
  when: common_cluster is defined and inventory_hostname == __slurm_single_node_controller
