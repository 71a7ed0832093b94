---
# The package has the same name on every supported system.
__munge_packages: [munge]

# The content is wrapped in a list, so that an empty file can be told from an unset variable.
__munge_key_from_file: >-
  {{ query('gpunode.hpc.file_base64', munge_key_file, variable='munge_key_file') if munge_key_file else [] }}
