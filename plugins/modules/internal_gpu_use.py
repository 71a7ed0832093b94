#!/usr/bin/python
# Copyright: the gpunode.hpc contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: internal_gpu_use
short_description: Install the command gpunode, run its sampler, and keep logins off the GPUs
description: Does what no built-in module does for the roles C(gpunode_command), C(gpu_monitor) and C(gpu_access).
extends_documentation_fragment: [gpunode.hpc.traits.steps, gpunode.hpc.traits, gpunode.hpc.traits.internal]
author: gpunode.hpc contributors (@gpunode)
"""

EXAMPLES = "# Only the roles of the collection call this module."

RETURN = "# The roles read its results directly."

from ..module_utils.access import rules
from ..module_utils.command import install
from ..module_utils.monitor import service
from ..module_utils.steps.entry import Step, run_step

STEPS = {
    "install_command": Step(install.install, exclusive=True),
    "remove_command": Step(install.uninstall, in_check_mode=True),
    "start_sampler": Step(service.start),
    "stop_sampler": Step(service.stop),
    "load_rules": Step(rules.load),
}


def main() -> None:
    run_step(STEPS)


if __name__ == "__main__":
    main()
