---
__chainermn_env_variables:
  name: "{{ chainermn_env_name }}"
  path: "{{ chainermn_env_path }}"
  python: "{{ chainermn_env_python }}"
  profile: "{{ chainermn_env_profile }}"
  chainerx: "{{ chainermn_env_chainerx }}"
  cudnn: "{{ chainermn_env_cudnn }}"
  abseil_source: "{{ chainermn_env_abseil_source }}"
  chainerx_env: "{{ chainermn_env_chainerx_env }}"
  tools: "{{ chainermn_env_tools }}"
  data: "{{ chainermn_env_data }}"
  toolkit: "{{ openmpi_cuda_toolkit | default('') }}"
  prefix: "{{ gpunode_prefix | default('') }}"
  force_proof: "{{ gpunode_force_proof | default(false) }}"

# What the role openmpi_cuda is asked for.
__chainermn_env_of_mpi:
  wheels_for: ["{{ __chainermn_env_found.host.python.base }}"]
  programs: [patch, make, g++]
  without_cuda: true
