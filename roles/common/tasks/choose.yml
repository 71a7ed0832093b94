---
- name: Choose the roles
  ansible.builtin.set_fact:
    common_site: >-
      {{ {'variables': __common_choices, 'gpus': common_gpus, 'rdma': __common_rdma} | gpunode.hpc.plan('site') }}
  vars:
    __common_choices:
      features: "{{ gpunode_features | default([]) }}"
      hardware: "{{ gpunode_hardware | default('auto') }}"
      install: "{{ nvidia_driver_install | default(false) }}"
      gpu_count: "{{ slurm_single_node_gpu_count | default('') }}"

- name: Refuse an unknown feature or role
  ansible.builtin.fail:
    msg: "{{ common_site.refusal }}"
  when: "'refusal' in common_site"

- name: Say which roles are skipped
  ansible.builtin.debug:
    msg: "{{ common_site.skipped }}"
  when: common_site.skipped is truthy
