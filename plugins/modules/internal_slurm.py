#!/usr/bin/python
# Copyright: the gpunode.hpc contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: internal_slurm
short_description: Start, check, roll back or remove Slurm
description: Runs the steps of the role C(slurm_single_node) for which Ansible has no built-in module.
options:
  slurm:
    description: Slurm's C(prefix) and C(config_dir).
    type: dict
    required: true
extends_documentation_fragment: [gpunode.hpc.traits.steps, gpunode.hpc.traits, gpunode.hpc.traits.internal]
author: gpunode.hpc contributors (@gpunode)
"""

EXAMPLES = "\n# Only the roles of the collection call this module.\n"

RETURN = "# The roles read its results directly."

from ..module_utils.slurm import services
from ..module_utils.slurm.apply import checkpoint, controller, mig_devices, switch, validate
from ..module_utils.slurm.check import admission, host
from ..module_utils.slurm.client import Slurm
from ..module_utils.slurm.maintenance import drain, upgrade
from ..module_utils.slurm.maintenance.uninstall import uninstall
from ..module_utils.slurm.settle import rollback
from ..module_utils.steps.entry import Step, run_step

STEPS = {
    "check_packages": Step(validate.check_packages, in_check_mode=True),
    "validate": Step(validate.validate, in_check_mode=True),
    "divide_gpus": Step(mig_devices.divide, exclusive=True),
    "begin": Step(checkpoint.begin, exclusive=True),
    "switch": Step(switch.switch, exclusive=True),
    "start_controller": Step(controller.start, exclusive=True),
    "start_node": Step(services.start, exclusive=True),
    "check": Step(host.check_host, exclusive=True),
    "admit_nodes": Step(admission.admit, exclusive=True),
    "check_cluster": Step(host.check_cluster, exclusive=True),
    "keep": Step(rollback.keep, exclusive=True),
    "undo": Step(rollback.undo, exclusive=True),
    "pause": Step(controller.pause, exclusive=True),
    "resume": Step(controller.resume, exclusive=True),
    "drain": Step(drain.drain, exclusive=True),
    "await_jobs": Step(drain.await_jobs, in_check_mode=True),
    "undrain": Step(drain.undrain, exclusive=True),
    "await_upgrade": Step(upgrade.await_jobs),
    "end_upgrade": Step(upgrade.let_jobs_start),
    "replaced_packages": Step(upgrade.replaced_packages),
    "recover_from_removal": Step(upgrade.recover_from_removal, exclusive=True),
    "uninstall": Step(uninstall, in_check_mode=True),
}


def main() -> None:
    run_step(
        STEPS,
        {"slurm": {"type": "dict", "required": True}},
        lambda slurm: {"slurm": Slurm.find(**slurm, to_set_up=True)},
    )


if __name__ == "__main__":
    main()
