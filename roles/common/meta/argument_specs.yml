---
argument_specs:
  main:
    short_description: Check for misspelt variables, and document the variables that all roles share
    description: The role's other task files are private to the collection, and may change in any release.
    options:
      gpunode_hosts:
        type: str
        description: The group that the playbooks run on. The default is gpunode. Give it with -e.
      gpunode_controller_group:
        type: str
        description: The group of a cluster's controller. The default is slurm_controller. Give it with -e.
      gpunode_node_group:
        type: str
        description: The group of a cluster's compute nodes. The default is slurm_nodes. Give it with -e.
      gpunode_features:
        type: list
        elements: str
        description: >-
          The software that site.yml installs after Slurm. The choices are containers, mpi, chainermn and tensorflow. For container.yml the default is
          chainermn.
      gpunode_hardware:
        type: raw
        description: >-
          The hardware roles to run, out of ofed, nvidia_driver and gpudirect, or none to set up only Slurm. By default
          they are chosen from the hardware that is detected.
      gpunode_allow_reboot:
        type: raw
        description: Reboot when a change needs it, over SSH and while no Slurm job runs.
      gpunode_force_proof:
        type: raw
        description: Run the checks again even if this configuration has already passed them.
      gpunode_purge:
        type: raw
        description: With uninstall.yml, also delete the queue, logs, keys, accounting data and backups.
      gpunode_rollback_steps:
        type: raw
        description: How many configurations rollback.yml goes back. The default is one.
      gpunode_foreign_variables:
        type: list
        elements: str
        description: Names, or patterns such as ofed_*, of your own variables that the spelling check should ignore.
      gpunode_prefix:
        type: path
        description: >-
          Where builds are installed, without spaces; one for each kind of system. The default is /opt/gpunode, or
          ~/.local/gpunode without root.
      gpunode_proxy:
        type: str
        description: >-
          The HTTP proxy through which the hosts fetch packages, keys, sources, wheels and Bazel's downloads, such as
          http://proxy.example.org:3128.
      gpunode_no_proxy:
        type: list
        elements: str
        description: The hosts and domains to reach without the proxy, besides localhost.
      gpunode_prune_days:
        type: raw
        description: prune.yml keeps every build that was made or read within this many days. If unset, 30.
      gpunode_mirror:
        type: str
        description: A URL, or a folder on the host, that is tried first for each download, by file name.
      gpunode_downloads:
        type: path
        description: >-
          A folder on the controller with downloads, by file name; the host then needs no network. offline.yml fills
          it.
      gpunode_playbooks:
        type: list
        elements: str
        description: >-
          The playbooks whose downloads offline.yml fetches. The choices are site (the default), cluster, container, toolchain,
          and the name of any feature, such as mpi. With none, it only fetches the files that an earlier run has listed.
      gpunode_build_cache:
        type: path
        description: >-
          The host's folder for sources, artifacts and ccache. Hosts may share it. The default is var/cache in the prefix.
      gpunode_controller_cache:
        type: path
        description: A folder on the controller that collects artifacts and hands them to other hosts.
      gpunode_build_dir:
        type: path
        description: Where to compile. Name a local disk if the prefix is on NFS. The default is var/work in the prefix.
      gpunode_build_jobs:
        type: raw
        description: How many compilers run at once. The default is the number of cores, limited by free memory.
      gpunode_build_ccache:
        type: raw
        description: Set it to false to build without ccache even if ccache is installed.
      gpunode_backup_dir:
        type: path
        description: >-
          The controller's folder of backups, or for restore.yml one archive. The default is gpunode-backup in the
          working folder.
      gpunode_snapshot:
        type: path
        description: >-
          The controller's folder of snapshots, or for preview.yml one snapshot. The default is gpunode-snapshot in the
          working folder.
      gpunode_preview_dir:
        type: path
        description: A folder on the controller into which preview.yml also writes the files.
