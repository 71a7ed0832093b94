---
# The report shows the result of tasks/verify.yml as this check.
check: mpi.exchange
fix: Run playbooks/mpi.yml with the same variables.
