---
- name: Take the next step
  ansible.builtin.import_role:
    name: gpunode.hpc.common
    tasks_from: step
  vars:
    common_step: "{{ gpudirect_plan.step }}"

- name: Gather facts and plan again
  ansible.builtin.import_tasks: plan.yml
  vars:
    __gpudirect_done: "{{ gpudirect_plan.done + [gpudirect_plan.step.says] }}"

- name: Continue with the remaining steps
  ansible.builtin.import_tasks: steps.yml
