---
- name: Take the next step
  ansible.builtin.import_role:
    name: gpunode.hpc.common
    tasks_from: step
  vars:
    common_step: "{{ ofed_plan.step }}"

- name: Gather facts and plan again
  ansible.builtin.import_tasks: plan.yml
  vars:
    __ofed_done: "{{ ofed_plan.done + [ofed_plan.step.says] }}"

- name: Continue with the remaining steps
  ansible.builtin.import_tasks: steps.yml
