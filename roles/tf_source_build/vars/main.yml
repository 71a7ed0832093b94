---
__tf_source_build_variables:
  name: "{{ tf_source_build_name }}"
  version: "{{ tf_source_build_version }}"
  source: "{{ tf_source_build_source }}"
  patches: "{{ tf_source_build_patches }}"
  cuda: "{{ tf_source_build_cuda }}"
  compute_capabilities: "{{ tf_source_build_compute_capabilities }}"
  compiler: "{{ tf_source_build_compiler }}"
  cpu_flags: "{{ tf_source_build_cpu_flags }}"
  bazel_options: "{{ tf_source_build_bazel_options }}"
  tools: "{{ tf_source_build_tools }}"
  check_versions: "{{ tf_source_build_check_versions }}"
  install: "{{ tf_source_build_install }}"
  path: "{{ tf_source_build_path }}"
  wheelhouse: "{{ tf_source_build_wheelhouse }}"
  output_dir: "{{ tf_source_build_output_dir }}"
  distdir: "{{ tf_source_build_distdir }}"
  disk_cache: "{{ tf_source_build_disk_cache }}"
  repository_cache: "{{ tf_source_build_repository_cache }}"
  remote_cache: "{{ tf_source_build_remote_cache }}"
  slurm: "{{ tf_source_build_slurm }}"
  min_disk: "{{ tf_source_build_min_disk }}"
  job_memory: "{{ tf_source_build_job_memory }}"
  force_proof: "{{ gpunode_force_proof | default(false) }}"
  shared:
    gpunode_prefix: "{{ gpunode_prefix | default('') }}"
    gpunode_mirror: "{{ gpunode_mirror | default('') }}"
    gpunode_build_cache: "{{ gpunode_build_cache | default('') }}"
    gpunode_build_dir: "{{ gpunode_build_dir | default('') }}"

__tf_source_build_tree: "{{ __tf_source_build_unpacked.packages[__tf_source_build_source.name] }}"

# The table of known releases may not describe the user's own source tree, so such a tree must be read before planning.
__tf_source_build_is_known: "{{ __tf_source_build_tree.state != 'missing' or not __tf_source_build_source.given }}"

__tf_source_build_compiles: "{{ __tf_source_build_built.packages[tf_source_build_plan.name].from_source }}"

__tf_source_build_downloads: "{{ gpunode_downloads | trim | expanduser | realpath if gpunode_downloads | default('') else '' }}"

# Where the host gets the wheels that offline.yml gathered, unless it has a wheelhouse of its own.
__tf_source_build_wheelhouse: >-
  {{ __tf_source_build_found.host.folders.gathered_wheels
     if __tf_source_build_downloads and (__tf_source_build_downloads ~ '/wheels') is directory
        and not tf_source_build_plan.install.wheelhouse else '' }}
