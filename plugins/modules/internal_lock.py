#!/usr/bin/python
# Copyright: the gpunode.hpc contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: internal_lock
short_description: Let one run at a time change a host
description: Fails, naming the holder, if another run that is still alive has the lock.
extends_documentation_fragment: [gpunode.hpc.traits.steps, gpunode.hpc.traits, gpunode.hpc.traits.internal]
author: gpunode.hpc contributors (@gpunode)
"""

EXAMPLES = "\n# Only the roles of the collection call this module.\n"

RETURN = "# The roles read its results directly."

from ..module_utils.steps import lock
from ..module_utils.steps.entry import Step, run_step

# The action plugin adds the option `run`.
STEPS = {"take": Step(lock.take), "release": Step(lock.release)}


def main() -> None:
    run_step(STEPS)


if __name__ == "__main__":
    main()
