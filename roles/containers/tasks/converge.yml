---
- name: Install the distribution's Apptainer
  ansible.builtin.include_role:
    name: gpunode.hpc.common
    tasks_from: packages
  vars:
    common_packages: "{{ containers_plan.packages }}"
  when: containers_plan.packages is truthy

- name: Install Apptainer from conda-forge
  gpunode.hpc.build:
    packages: "{{ containers_plan.recipes }}"
  when: containers_plan.recipes is truthy

- name: Write the command apptainer and its AppArmor profile
  ansible.builtin.import_role:
    name: gpunode.hpc.common
    tasks_from: files
  vars:
    common_plan: "{{ containers_plan }}"

- name: Load the profile, and run a container as an ordinary user
  gpunode.hpc.internal_host:
    step: check_container
    options:
      force: "{{ gpunode_force_proof | default(false) }}"
  register: containers_result

- name: Show the summary of containers
  gpunode.hpc.internal_summary:
    plan: "{{ containers_plan.summary }}"
    result: "{{ containers_result }}"
