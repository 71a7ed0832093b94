---
argument_specs:
  main:
    short_description: Build TensorFlow from source and prove it, without root
    description: Runs preflight, then converge. The tools come from the role toolchain.
    options: &options
      tf_source_build_name:
        type: raw
        default: tensorflow
        description: The name of the build, its environment and its modulefile. Give each variant its own.
      tf_source_build_version:
        type: raw
        default: latest
        description: A release such as 2.14.1, a series such as 2.14, or latest.
      tf_source_build_source:
        type: raw
        default: {}
        description: Another source, as url and sha256, git and ref, or a folder on the controller.
      tf_source_build_patches:
        type: raw
        default: []
        description: Patch files on the controller.
      tf_source_build_cuda:
        type: raw
        default: auto
        description: Whether to build for GPUs. By default, where the host has one or capabilities are named.
      tf_source_build_compute_capabilities:
        type: raw
        default: []
        description: Such as 8.6. By default, those of the host's GPUs.
      tf_source_build_compiler:
        type: raw
        default: auto
        description: Either gcc or clang. By default, what suits the release.
      tf_source_build_cpu_flags:
        type: raw
        default: auto
        description: The compiler's flags for the CPU. By default -mavx, where the host has that.
      tf_source_build_bazel_options:
        type: raw
        default: []
        description: More options for bazel build.
      tf_source_build_tools:
        type: raw
        default: {}
        description: Wishes for single tools, written as in toolchain_tools.
      tf_source_build_check_versions:
        type: raw
        default: true
        description: False tries tools that the release is not known to take.
      tf_source_build_install:
        type: raw
        default: venv
        description: Either venv, user or target.
      tf_source_build_path:
        type: raw
        default: ""
        description: The virtual environment or the target folder. By default, one in the prefix.
      tf_source_build_wheelhouse:
        type: raw
        default: ""
        description: A folder on the host with the wheel's dependencies, in place of a package index.
      tf_source_build_output_dir:
        type: raw
        default: ""
        description: Bazel's output root. By default, a folder on a local disk.
      tf_source_build_distdir:
        type: raw
        default: ""
        description: A folder on the host with Bazel's downloads.
      tf_source_build_disk_cache:
        type: raw
        default: ""
        description: A folder for Bazel's disk cache.
      tf_source_build_repository_cache:
        type: raw
        default: ""
        description: Where Bazel keeps its downloads. By default, in the build cache.
      tf_source_build_remote_cache:
        type: raw
        default: ""
        description: The URL of a remote cache.
      tf_source_build_slurm:
        type: raw
        default: false
        description: True, or srun's options, to compile in a Slurm job.
      tf_source_build_min_disk:
        type: raw
        default: ""
        description: The room that Bazel's output needs. By default 20G, and 40G with CUDA.
      tf_source_build_job_memory:
        type: raw
        default: 4G
        description: The memory that one compiler is taken to need.
  preflight:
    short_description: Observe, plan and refuse; change nothing
    options: *options
  converge:
    short_description: Apply what preflight planned, and prove it
    options: {}
  verify:
    short_description: Prove the TensorFlow that these variables describe
    options: *options
