---
argument_specs:
  main:
    short_description: Make logins give way to jobs
    description: >-
      Keeps a logout, and the memory, CPU time and processes of logins, from harming jobs. It needs systemd and the
      command gpunode.
    options: &options
      login_limits_enabled:
        type: raw
        default: auto
        description: Whether logins are limited. With auto, they are on a host that has systemd.
      gpunode_foreign_variables: {type: raw, description: See the role gpunode.hpc.common.}
  preflight:
    short_description: Check the host and the variables without changing anything
    options: *options
  converge:
    short_description: Apply and check what preflight planned
    options: {}
  uninstall:
    short_description: Remove the limits
    options: {}
