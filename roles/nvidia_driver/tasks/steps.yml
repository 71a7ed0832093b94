---
- name: Take the steps that are left
  ansible.builtin.include_tasks: step.yml
  when:
    - nvidia_driver_plan.step is truthy
    - not ansible_check_mode
    - nvidia_driver_plan.step.interrupts is undefined or common_install_only is undefined
