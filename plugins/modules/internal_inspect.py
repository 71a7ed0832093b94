#!/usr/bin/python
# Copyright: the gpunode.hpc contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: internal_inspect
short_description: Examine a host for the report, or capture its snapshot
description: It changes no configuration.
extends_documentation_fragment: [gpunode.hpc.traits.steps, gpunode.hpc.traits, gpunode.hpc.traits.internal]
author: gpunode.hpc contributors (@gpunode)
"""

EXAMPLES = "\n# Only the roles of the collection call this module.\n"

RETURN = "# The roles read its results directly."

from ..module_utils.report.host import examine
from ..module_utils.snapshot.capture import capture
from ..module_utils.steps.entry import Step, run_step

STEPS = {"examine": Step(examine), "capture": Step(capture, in_check_mode=True)}


def main() -> None:
    run_step(STEPS)


if __name__ == "__main__":
    main()
