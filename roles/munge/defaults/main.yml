---
munge_key:
munge_key_file:
munge_replace_key: false
munge_prefix:
munge_key_host:
