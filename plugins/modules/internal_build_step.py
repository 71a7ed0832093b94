#!/usr/bin/python
# Copyright: the gpunode.hpc contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: internal_build_step
short_description: The host's half of the build engine
description: Takes one step for M(gpunode.hpc.build), or removes the builds that nothing uses.
extends_documentation_fragment: [gpunode.hpc.traits.steps, gpunode.hpc.traits, gpunode.hpc.traits.internal]
author: gpunode.hpc contributors (@gpunode)
"""

EXAMPLES = "\n# Only the roles of the collection call this module.\n"

RETURN = "# The roles read its results directly."

from ..module_utils.build import engine
from ..module_utils.build.prune import prune
from ..module_utils.steps.entry import Step, run_step

STEPS = {
    "survey": Step(engine.gather, in_check_mode=True),
    "try_source": Step(engine.try_source, in_check_mode=True),
    "start": Step(engine.start),
    "watch": Step(engine.watch),
    "prune": Step(prune, in_check_mode=True),
}


def main() -> None:
    run_step(STEPS)


if __name__ == "__main__":
    main()
