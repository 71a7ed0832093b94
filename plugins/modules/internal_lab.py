#!/usr/bin/python
# Copyright: the gpunode.hpc contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: internal_lab
short_description: Observe and check the lab's accounts, shared homes and containers
description: Does what no built-in module does for the roles C(lab_users), C(shared_homes) and C(containers).
extends_documentation_fragment: [gpunode.hpc.traits.steps, gpunode.hpc.traits, gpunode.hpc.traits.internal]
author: gpunode.hpc contributors (@gpunode)
"""

EXAMPLES = "# Only the roles of the collection call this module."

RETURN = "# The roles read its results directly."

from ..module_utils.lab import containers, homes, users
from ..module_utils.steps.entry import Step, run_step

STEPS = {
    "users_facts": Step(users.gather, in_check_mode=True),
    "homes_offer": Step(homes.offer, in_check_mode=True),
    "homes_facts": Step(homes.gather, in_check_mode=True),
    "apptainer_facts": Step(containers.gather, in_check_mode=True),
    "write_keys": Step(users.write_keys),
    "mount": Step(homes.mount),
    "unmount": Step(homes.unmount),
    "check_container": Step(containers.check),
}


def main() -> None:
    run_step(STEPS)


if __name__ == "__main__":
    main()
