#!/usr/bin/python
# Copyright: the gpunode.hpc contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: internal_backup
short_description: Restore a backup, or look after the records of backups
description: Runs the steps of the role C(backup) for which Ansible has no built-in module.
options:
  settings:
    description: The variables of the run as JSON. They may hold secrets, and are never shown.
    type: str
extends_documentation_fragment: [gpunode.hpc.traits.steps, gpunode.hpc.traits, gpunode.hpc.traits.internal]
author: gpunode.hpc contributors (@gpunode)
"""

EXAMPLES = "\n# Only the roles of the collection call this module.\n"

RETURN = "# The roles read its results directly."

from ..module_utils.backup import fresh_host, restore, timer
from ..module_utils.slurm.client import Slurm
from ..module_utils.steps.entry import Step, run_step

STEPS = {
    "store_settings": Step(timer.store_settings),
    "remove_backup_data": Step(timer.remove_data, in_check_mode=True),
    "plan_restore": Step(lambda manifest: fresh_host.plan(Slurm.find(), manifest), in_check_mode=True),
    "refuse_running_jobs": Step(fresh_host.refuse_running_jobs, in_check_mode=True),
    "restore": Step(lambda folder, force: restore.restore(Slurm.find(), folder, force), exclusive=True),
    "forget_test_jobs": Step(restore.forget_test_jobs),
}


def main() -> None:
    run_step(STEPS, {"settings": {"type": "str", "no_log": True}})


if __name__ == "__main__":
    main()
