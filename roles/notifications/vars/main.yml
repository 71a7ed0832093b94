---
# The systems that need more than the package apprise. On Enterprise Linux it is in EPEL.
__notifications_systems:
  almalinux: &with_epel {packages: [epel-release, apprise]}
  centos: *with_epel
  rocky: *with_epel

__notifications_starts: >-
  {{ __notifications_written is changed or __notifications_files.files is truthy
     or not __notifications_facts.notifier.is_current }}
