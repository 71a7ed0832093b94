---
- name: Plan the environment
  gpunode.hpc.internal_plan:
    planner: builds.plan_chainer
    inputs: "{{ __chainermn_env_inputs }}"
  register: chainermn_env_plan
