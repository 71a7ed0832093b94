#!/usr/bin/python
# Copyright: the gpunode.hpc contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: internal_packages
short_description: Record packages or add a signed repository
description: Takes the steps around a package install that the built-in modules do not offer.
extends_documentation_fragment: [gpunode.hpc.traits.steps, gpunode.hpc.traits, gpunode.hpc.traits.internal]
author: gpunode.hpc contributors (@gpunode)
"""

EXAMPLES = "# Only the roles of the collection call this module."

RETURN = "# The roles read its results directly."

from ..module_utils.provision.signing import add
from ..module_utils.steps.entry import Step, run_step
from ..module_utils.system.packages import remember

STEPS = {"record": Step(remember), "add_repository": Step(add)}


def main() -> None:
    run_step(STEPS)


if __name__ == "__main__":
    main()
