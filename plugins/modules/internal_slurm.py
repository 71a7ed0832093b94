#!/usr/bin/python
# Copyright: the gpunode.hpc contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: internal_slurm
short_description: Start, check, roll back or remove Slurm
description: Does what no built-in module does for the role C(slurm_single_node).
options:
  step:
    description: What to do.
    type: str
    required: true
    choices:
      validate: Have Slurm's own parser read new files.
      begin: Keep a checkpoint of the files that are about to change.
      start_controller: Start the daemons of a controller, with its accounting.
      start_node: Start the daemon of a compute node.
      check: Check the daemons, and run a test job.
      check_cluster: Run a test job across the nodes.
      keep: Drop the checkpoint.
      undo: Go back to the checkpoint.
      pause: Stop slurmctld.
      resume: Start the daemons that the files in place call for.
      uninstall: Remove Slurm and munge.
  install:
    description: Slurm's C(prefix) and C(config_dir).
    type: dict
    required: true
attributes:
  check_mode:
    support: partial
    details: Steps that change the host or run a check are skipped.
extends_documentation_fragment: [gpunode.hpc.traits, gpunode.hpc.traits.internal, gpunode.hpc.traits.steps]
author: gpunode.hpc contributors (@gpunode)
"""

EXAMPLES = r"""
- name: Start, check, roll back or remove Slurm
  gpunode.hpc.internal_slurm:
    step: check
    install: {prefix: /opt/slurm, config_dir: /etc/slurm}
"""

RETURN = r"""
# The roles read its results directly.
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.entry import Step, run_step
from ..module_utils.slurm import check, database, rollback, services
from ..module_utils.slurm.install import Install
from ..module_utils.slurm.uninstall import uninstall
from ..module_utils.slurm.validate import validate


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "step": {
                "required": True,
                "choices": [
                    "validate",
                    "begin",
                    "start_controller",
                    "start_node",
                    "check",
                    "check_cluster",
                    "keep",
                    "undo",
                    "pause",
                    "resume",
                    "uninstall",
                ],
            },
            "options": {"type": "dict", "default": {}},
            "install": {"type": "dict", "required": True},
        },
        supports_check_mode=True,
    )

    def on_install(function: Step, **more: object) -> Step:
        return lambda **options: function(Install(**module.params["install"]), **options, **more)

    changing: dict[str, Step] = {
        "begin": rollback.begin,
        "start_controller": database.start_controller,
        "start_node": services.start,
        "check": check.check_host,
        "check_cluster": check.check_cluster,
        "keep": rollback.keep,
        "undo": rollback.undo,
        "pause": rollback.pause,
        "resume": rollback.resume,
    }
    previewable = {"validate": on_install(validate), "uninstall": on_install(uninstall, preview=module.check_mode)}
    run_step(module, previewable, {step: on_install(function) for step, function in changing.items()})


if __name__ == "__main__":
    main()
