---
- name: Schedule eight GPUs
  hosts: gpunode
  become: true
  gather_facts: false
  pre_tasks:
    - name: Count the cores
      gpunode.hpc.topology_info:
      register: found

    - name: Look for systemd
      ansible.builtin.stat:
        path: /run/systemd/system
      register: systemd
  roles:
    - role: gpunode.hpc.slurm_single_node
      slurm_single_node_config: "{{ eight_cores if found.topology.cpus < 8 and not systemd.stat.exists else {} }}"
  vars:
    # Without systemd, jobs are not bound to cores, so a small host can claim enough cores for eight jobs.
    eight_cores: {Sockets: 2, CoresPerSocket: 4, ThreadsPerCore: 1, SlurmdParameters: config_overrides}
