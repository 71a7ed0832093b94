---
# The report shows the result of tasks/verify.yml as this check.
check: chainermn.training
fix: Run playbooks/chainermn.yml with the same variables.
