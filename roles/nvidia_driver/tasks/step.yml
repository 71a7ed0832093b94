---
- name: Take the next step
  ansible.builtin.import_role:
    name: gpunode.hpc.common
    tasks_from: step
  vars:
    common_step: "{{ nvidia_driver_plan.step }}"

- name: Gather facts and plan again
  ansible.builtin.import_tasks: plan.yml
  vars:
    __nvidia_driver_done: "{{ nvidia_driver_plan.done + [nvidia_driver_plan.step.says] }}"

- name: Continue with the remaining steps
  ansible.builtin.import_tasks: steps.yml
