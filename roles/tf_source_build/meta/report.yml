---
# The report shows the result of tasks/verify.yml as this check.
check: tensorflow.product
fix: Run playbooks/tensorflow.yml with the same variables.
