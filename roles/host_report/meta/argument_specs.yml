---
argument_specs:
  main:
    short_description: Examine a GPU host, and report whether it works
    description: >-
      Runs every check that applies, looks for drift, and writes one report for all hosts of the play. It changes no
      configuration, needs root, and fails each host that has a failed finding.
    options:
      host_report_dir:
        type: path
        description: The controller's folder for report.html and report.json. The default is gpunode-report in the working folder.
      host_report_require:
        type: list
        elements: str
        description: The checks that fail the host if they cannot run. A prefix such as slurm or gpu names all checks under it.
      host_report_rules:
        type: raw
        default: []
        description: >-
          The site's own checks. Each has a C(name) and a C(test), which is a JMESPath expression over one host of
          C(report.json).
      host_report_bandwidth:
        type: raw
        default: true
        description: Time copies to, from and between the idle GPUs.
      host_report_pythons:
        type: list
        elements: str
        description: >-
          The interpreters and virtual environments whose mpi4py, ChainerMN and TensorFlow are examined. Empty gives
          python3, the environments in gpunode_prefix, and those of openmpi_cuda_pythons.
      gpunode_features: &shared {type: raw, description: See the role gpunode.hpc.common.}
      gpunode_hardware: *shared
      gpunode_prefix: *shared
      gpunode_foreign_variables: *shared
