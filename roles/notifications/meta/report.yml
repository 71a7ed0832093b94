---
# The report shows the result of tasks/verify.yml as this check.
check: host.notifications
title: Notifications are delivered
fix: Run site.yml, and then sudo gpunode notify test on the host.
