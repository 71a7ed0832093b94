---
# The files of the command gpunode. A unit test checks that this list has all that they import, and nothing else.

# In plugins/module_utils: the application, and its part of the library.
__gpunode_command_code:
  - app/main.py
  - app/*/*.py
  - checks.py
  - errors.py
  - text.py
  - values.py
  - versions.py
  - hardware/diagnosis.py
  - hardware/gpus.py
  - hardware/links.py
  - hardware/mig.py
  - hardware/model.py
  - hardware/occupants.py
  - hardware/pci.py
  - hardware/readings.py
  - hardware/smi.py
  - hardware/snapshot.py
  - hardware/topology.py
  - hardware/xid.py
  - slurm/accounted.py
  - slurm/answers.py
  - slurm/archive.py
  - slurm/built.py
  - slurm/client.py
  - slurm/config.py
  - slurm/details.py
  - slurm/folders.py
  - slurm/install.py
  - slurm/locked_jobs.py
  - slurm/model.py
  - slurm/paths.py
  - slurm/record.py
  - slurm/selection.py
  - slurm/syntax.py
  - slurm/user_limits.py
  - system/accounts.py
  - system/disks.py
  - system/files.py
  - system/host.py
  - system/kernel.py
  - system/login_scope.py
  - system/managed.py
  - system/model.py
  - system/network.py
  - system/packages.py
  - system/process.py
  - system/proxy.py
  - system/records.py
  - system/removal.py
  - system/rights.py

# In this role's folder files.
__gpunode_command_data: [__main__.py, guide.txt, "examples/*.*", "jupyter/*.py"]
