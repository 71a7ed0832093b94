#!/usr/bin/python
# Copyright: the gpunode.hpc contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: internal_slurm
short_description: Start, check, roll back or remove Slurm
description: Runs the steps of the role C(slurm_single_node) for which Ansible has no built-in module.
options:
  step:
    description:
      - V(check_packages) refuses an install that would remove other packages.
      - V(validate) has Slurm's own parser read new files.
      - V(divide_gpus) creates MIG devices.
      - V(install_command) installs the code of the command C(gpunode).
      - V(begin) keeps a checkpoint of the files that are about to change.
      - V(start_controller) starts the daemons of a controller, with its accounting.
      - V(start_node) starts the daemon of a compute node.
      - V(check) checks the daemons, and runs a test job.
      - V(admit_nodes) drains the nodes on which the users' jobs cannot run, and resumes the others.
      - V(check_cluster) runs a test job across the nodes.
      - V(keep) lets jobs start again, and adds the configuration to the history.
      - V(undo) goes back to the checkpoint.
      - V(pause) stops slurmctld.
      - V(resume) starts the daemons that the installed configuration needs.
      - V(drain), V(await_jobs) and V(undrain) empty the node for an upgrade of its driver, and resume it.
      - V(uninstall) removes Slurm and munge.
    type: str
    required: true
    choices:
      - check_packages
      - validate
      - divide_gpus
      - install_command
      - begin
      - start_controller
      - start_node
      - check
      - admit_nodes
      - check_cluster
      - keep
      - undo
      - pause
      - resume
      - drain
      - await_jobs
      - undrain
      - uninstall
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
from ..module_utils.slurm import admission, check, command, controller, maintenance, mig_devices, rollback, services
from ..module_utils.slurm.install import Install
from ..module_utils.slurm.uninstall import uninstall
from ..module_utils.slurm.validate import check_packages, validate
from ..module_utils.system import lock


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "step": {
                "required": True,
                "choices": [
                    "check_packages",
                    "validate",
                    "divide_gpus",
                    "install_command",
                    "begin",
                    "start_controller",
                    "start_node",
                    "check",
                    "admit_nodes",
                    "check_cluster",
                    "keep",
                    "undo",
                    "pause",
                    "resume",
                    "drain",
                    "await_jobs",
                    "undrain",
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
        "divide_gpus": mig_devices.divide,
        "install_command": lambda _slurm, code: command.install(code),
        "begin": rollback.begin,
        "start_controller": controller.start,
        "start_node": services.start,
        "check": check.check_host,
        "admit_nodes": admission.admit,
        "check_cluster": check.check_cluster,
        "keep": rollback.keep,
        "undo": rollback.undo,
        "pause": controller.pause,
        "resume": controller.resume,
        "drain": maintenance.drain,
        "undrain": maintenance.undrain,
    }
    previewable = {
        "validate": on_install(validate),
        "await_jobs": on_install(maintenance.await_jobs),
        "check_packages": on_install(check_packages),
        "uninstall": on_install(uninstall, preview=module.check_mode),
    }
    run_step(module, previewable, {step: lock.exclusive()(on_install(function)) for step, function in changing.items()})


if __name__ == "__main__":
    main()
