---
argument_specs:
  main:
    short_description: Tell the admin about problems, and users about their jobs
    description: Installs Apprise and the service gpunode-notify, and makes Slurm's option --mail-type use them.
    options: &options
      notifications_enabled:
        type: raw
        default: true
        description: Set this to C(false) to stop the service, delete the URLs, and give Slurm its own mail program back.
      notifications_urls:
        type: raw
        default: []
        no_log: true
        description: The Apprise URLs that are told about the server's problems, at most 20.
      notifications_mail_url:
        type: raw
        no_log: true
        description: The Apprise URL of a mail server, through which messages about jobs are sent to C(--mail-user).
      notifications_delay:
        type: raw
        default: 60
        description: The seconds for which a problem must last, or be over, before the admin is told.
      gpunode_foreign_variables: &shared {type: raw, description: See the role gpunode.hpc.common.}
      gpunode_proxy: *shared
      gpunode_no_proxy: *shared
  preflight:
    short_description: Check the variables, and add the mail program to the settings of a Slurm role that follows
    options: *options
  verify:
    short_description: Check that the service runs, and that no message for the admin is overdue
    options: {}
  uninstall:
    short_description: Stop the service, and remove its files, the admin's URLs and the messages that wait
    options: {}
