#!/usr/bin/python
# Copyright: the gpunode.hpc contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: internal_software
short_description: Inspect the host for a build, and install and check what was built
description: Does the host's part of the roles that build software, other than building.
extends_documentation_fragment: [gpunode.hpc.traits.steps, gpunode.hpc.traits, gpunode.hpc.traits.internal]
author: gpunode.hpc contributors (@gpunode)
"""

EXAMPLES = "\n# Only the roles of the collection call this module.\n"

RETURN = "# The roles read its results directly."

from ..module_utils.chainer import environment as chainer
from ..module_utils.chainer.observe import observe as chainer_facts
from ..module_utils.mpi.observe import observe as mpi_facts
from ..module_utils.mpi.proof import prove as check_mpi
from ..module_utils.mpi.pythons import bind
from ..module_utils.steps.entry import Step, run_step
from ..module_utils.tensorflow import install as tensorflow
from ..module_utils.tensorflow.observe import observe as tensorflow_facts
from ..module_utils.toolchain.observe import for_role as toolchain_facts
from ..module_utils.toolchain.proof import prove as check_toolchain

STEPS = {
    "chainer_facts": Step(lambda variables: {"host": chainer_facts(variables)}, in_check_mode=True),
    "activate_chainer": Step(chainer.converge, in_check_mode=True),
    "mpi_facts": Step(
        lambda variables, slurm, wheels_for: {"host": mpi_facts(variables, slurm, wheels_for)}, in_check_mode=True
    ),
    "bind_mpi4py": Step(bind, in_check_mode=True),
    "check_mpi": Step(check_mpi),
    "tensorflow_facts": Step(lambda variables: {"host": tensorflow_facts(variables)}, in_check_mode=True),
    "install_tensorflow": Step(tensorflow.converge, in_check_mode=True),
    "toolchain_facts": Step(lambda variables: {"host": toolchain_facts(variables)}, in_check_mode=True),
    "check_toolchain": Step(check_toolchain),
}


def main() -> None:
    run_step(STEPS)


if __name__ == "__main__":
    main()
