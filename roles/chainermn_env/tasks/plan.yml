---
- name: Plan the environment
  gpunode.hpc.internal_plan:
    planner: build.chainer
    inputs: "{{ __chainermn_env_inputs }}"
  register: chainermn_env_plan
