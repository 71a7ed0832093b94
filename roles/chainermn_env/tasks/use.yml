---
- name: Point the environment at the layers, and check that two ranks train
  gpunode.hpc.internal_software:
    step: activate_chainer
    options:
      environment: "{{ chainermn_env_plan.environment }}"
      built: "{{ __chainermn_env_built.packages }}"
      slurm:
        prefix: "{{ slurm_single_node_prefix | default('') }}"
        config_dir: "{{ slurm_single_node_config_dir | default('') }}"
      prove_only: "{{ __chainermn_env_prove_only | default(false) }}"
  register: chainermn_env_result

- name: Show the summary
  gpunode.hpc.internal_summary:
    planner: builds.describe_chainer
    plan: "{{ chainermn_env_plan }}"
    built: "{{ __chainermn_env_built.packages }}"
    result: "{{ chainermn_env_result }}"
