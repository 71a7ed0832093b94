#!/usr/bin/python
# Copyright: the gpunode.hpc contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: internal_mpi
short_description: Inspect the host, install mpi4py or check an MPI
description: Does the host's part of the role C(openmpi_cuda), other than building.
extends_documentation_fragment: [gpunode.hpc.traits.steps, gpunode.hpc.traits, gpunode.hpc.traits.internal]
author: gpunode.hpc contributors (@gpunode)
"""

EXAMPLES = "# Only the roles of the collection call this module."

RETURN = "# The roles read its results directly."

from ..module_utils.mpi.observe import observe
from ..module_utils.mpi.proof import prove
from ..module_utils.mpi.pythons import bind
from ..module_utils.steps.entry import Step, run_step

STEPS = {
    "facts": Step(
        lambda variables, slurm, wheels_for: {"host": observe(variables, slurm, wheels_for)}, in_check_mode=True
    ),
    "bind": Step(bind, in_check_mode=True),
    "check": Step(prove),
}


def main() -> None:
    run_step(STEPS)


if __name__ == "__main__":
    main()
