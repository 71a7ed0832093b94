---
- name: Plan again, as another role may have rebooted the host
  ansible.builtin.include_tasks: plan.yml
  vars:
    __nvidia_driver_done: "{{ nvidia_driver_plan.done }}"
  when: nvidia_driver_plan.step.interrupts is defined and not ansible_check_mode

- name: Apply the plan
  ansible.builtin.import_tasks: steps.yml

- name: Check the driver
  ansible.builtin.import_tasks: check.yml
