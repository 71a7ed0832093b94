---
argument_specs:
  main:
    short_description: Install the command gpunode
    description: >-
      Installs the command in /usr/local/bin, with the hooks that Slurm calls, the code of the sampler, completion for
      bash and a hint at login. It replaces an earlier version in one step, and touches neither Slurm nor the jobs. The
      role slurm_single_node runs this role too. It has no variables.
    options: {}
