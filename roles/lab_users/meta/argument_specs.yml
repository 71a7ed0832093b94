---
argument_specs:
  main:
    short_description: Manage the lab's accounts, groups and SSH keys
    description: Every host in the play gets the same user and group ids.
    options: &options
      lab_users:
        type: raw
        default: []
        description: >-
          A list of users. Each has a C(name), and may have C(ssh_keys), C(groups), C(comment), C(shell), C(uid), and
          C(state), which is C(present) or C(absent). An absent user is locked and keeps their files.
      gpunode_foreign_variables: {type: raw, description: See the role gpunode.hpc.common.}
  preflight:
    short_description: Check the host and the variables without changing anything
    options: *options
  converge:
    short_description: Apply and check what preflight planned
    options: {}
  uninstall:
    short_description: Keep the accounts, keys and files, and with a purge remove the role's record
    options: {}
