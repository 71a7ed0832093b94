#!/usr/bin/python
# Copyright: the gpunode.hpc contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: internal_toolchain
short_description: Find or check the build tools
description: Does the host's part of the role C(toolchain), other than building.
extends_documentation_fragment: [gpunode.hpc.traits.steps, gpunode.hpc.traits, gpunode.hpc.traits.internal]
author: gpunode.hpc contributors (@gpunode)
"""

EXAMPLES = "# Only the roles of the collection call this module."

RETURN = "# The roles read its results directly."

from ..module_utils.steps.entry import Step, run_step
from ..module_utils.toolchain.observe import for_role
from ..module_utils.toolchain.proof import prove

STEPS = {"facts": Step(lambda variables: {"host": for_role(variables)}, in_check_mode=True), "check": Step(prove)}


def main() -> None:
    run_step(STEPS)


if __name__ == "__main__":
    main()
