---
# If munge needs no change, it has already been tested while the facts were gathered.
- name: Set up munge
  ansible.builtin.include_role:
    name: gpunode.hpc.munge
    tasks_from: converge
    apply: {tags: munge}
  when: __slurm_single_node_with_munge and munge_plan.changes | default([]) is truthy
  tags: munge

- name: Install the command gpunode
  ansible.builtin.include_role:
    name: gpunode.hpc.gpunode_command
    tasks_from: converge
    apply: {tags: slurm}
  when: gpunode_command_plan.changes is truthy

- name: Install Slurm and update the plan
  ansible.builtin.include_tasks: install.yml
  when: slurm_single_node_plan.needs_packages or (slurm_single_node_plan.provisional and not ansible_check_mode)

- name: Check that the controller is still in the run
  ansible.builtin.import_tasks: require_controller.yml

# The controller's daemons start first, and the compute nodes continue only if that succeeded.
- name: Change and check Slurm
  when: hostvars[__slurm_single_node_controller].__slurm_single_node_failure is undefined
  # Each host must get to the rollback with its own outcome.
  any_errors_fatal: false
  block:
    - name: Write the files and start the daemons
      ansible.builtin.include_tasks: configure.yml
      when: slurm_single_node_plan.start

    - name: Check the daemons, and run a test job
      gpunode.hpc.internal_slurm:
        step: check
        slurm: "{{ __slurm_single_node_install }}"
        options:
          fingerprint: "{{ slurm_single_node_plan.fingerprint }}"
          force: "{{ slurm_single_node_plan.force_check or __slurm_single_node_restarted }}"
          may_resume: true
          queue_before: "{{ __slurm_single_node_begun.queue | default({}) }}"
          may_lose_jobs: "{{ slurm_single_node_plan.force }}"
      when: >-
        not slurm_single_node_plan.checked
        or (munge_plan.changes | default([]) + gpunode_command_plan.changes) is truthy
      register: slurm_single_node_result

    - name: Drain the nodes on which the users' jobs cannot run, and resume the others
      gpunode.hpc.internal_slurm:
        step: admit_nodes
        slurm: "{{ __slurm_single_node_install }}"
        options:
          names: "{{ __slurm_single_node_node_names }}"
          local_users: "{{ __slurm_single_node_own.local_users }}"
          force: "{{ slurm_single_node_plan.force_check }}"
      when: common_cluster is defined and inventory_hostname == __slurm_single_node_controller
      register: __slurm_single_node_admitted
  rescue:
    - name: Record the error for the rollback
      ansible.builtin.set_fact:
        __slurm_single_node_failure: "{{ ansible_failed_result }}"

- name: Keep or undo the change
  ansible.builtin.include_tasks: settle.yml
  when: slurm_single_node_plan.settle or __slurm_single_node_failure is defined or common_cluster is defined
