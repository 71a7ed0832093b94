#!/usr/bin/python
# Copyright: the gpunode.hpc contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: internal_mpi
short_description: Inspect the host, install mpi4py or check an MPI
description: Does the host's part of the role C(openmpi_cuda), other than building.
options:
  step:
    description:
      - V(facts) gathers facts about CUDA, the compilers and other MPIs.
      - V(bind) puts the built mpi4py into Python environments.
      - V(check) exchanges data between two ranks.
    type: str
    required: true
    choices: [facts, bind, check]
attributes:
  check_mode:
    support: partial
    details: Steps that change the host or run a check are skipped.
extends_documentation_fragment: [gpunode.hpc.traits, gpunode.hpc.traits.internal, gpunode.hpc.traits.steps]
author: gpunode.hpc contributors (@gpunode)
"""

EXAMPLES = r"""
- name: Inspect the host, install mpi4py or check an MPI
  gpunode.hpc.internal_mpi:
    step: facts
    options: {variables: {}, slurm: {}, wheels_for: []}
"""

RETURN = r"""
# The roles read its results directly.
"""

from typing import cast

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.entry import run_step
from ..module_utils.mpi.observe import observe
from ..module_utils.mpi.proof import Options, prove
from ..module_utils.mpi.pythons import bind


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "step": {"required": True, "choices": ["facts", "bind", "check"]},
            "options": {"type": "dict", "default": {}},
        },
        supports_check_mode=True,
        # A source's address may hold a password, which would go to the system log.
        no_log=True,
    )
    run_step(
        module,
        {
            "facts": lambda **options: {"host": observe(**options)},
            "bind": lambda **options: bind(**options, check_mode=module.check_mode),
        },
        {"check": lambda **options: prove(cast(Options, options))},
    )


if __name__ == "__main__":
    main()
