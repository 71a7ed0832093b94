---
# The same name on every supported system.
__munge_packages: [munge]

# A list of the file's content, so that an empty file differs from no file.
__munge_key_from_file: >-
  {{ query('gpunode.hpc.file_base64', munge_key_file, variable='munge_key_file') if munge_key_file else [] }}
