#!/usr/bin/python
# Copyright: the gpunode.hpc contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: internal_chainer
short_description: Inspect or activate a Chainer environment
description: Does the host's part of the role C(chainermn_env), other than building.
extends_documentation_fragment: [gpunode.hpc.traits.steps, gpunode.hpc.traits, gpunode.hpc.traits.internal]
author: gpunode.hpc contributors (@gpunode)
"""

EXAMPLES = "# Only the roles of the collection call this module."

RETURN = "# The roles read its results directly."

from ..module_utils.chainer.environment import converge
from ..module_utils.chainer.observe import observe
from ..module_utils.steps.entry import Step, run_step

STEPS = {
    "facts": Step(lambda variables: {"host": observe(variables)}, in_check_mode=True),
    "activate": Step(converge, in_check_mode=True),
}


def main() -> None:
    run_step(STEPS)


if __name__ == "__main__":
    main()
