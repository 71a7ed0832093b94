#!/usr/bin/python
# Copyright: the gpunode.hpc contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: internal_munge
short_description: Install, rotate or check the munge key
description: Runs the steps of the role C(munge) for which Ansible has no built-in module. The key is never shown.
options:
  prefix:
    description: The folder of a munge that is not the distribution's.
    type: raw
  key:
    description: The key in base64, as the user wrote it.
    type: raw
  key_from_file:
    description: The content of the user's key file in base64, as the only entry.
    type: list
    elements: str
    default: []
extends_documentation_fragment: [gpunode.hpc.traits.steps, gpunode.hpc.traits, gpunode.hpc.traits.internal]
author: gpunode.hpc contributors (@gpunode)
"""

EXAMPLES = "\n# Only the roles of the collection call this module.\n"

RETURN = "# The roles read its results directly."

from ..module_utils.munge import apply, check
from ..module_utils.steps.entry import Step, run_step

STEPS = {
    "install_key": Step(apply.install_key, exclusive=True),
    "start": Step(apply.start, exclusive=True),
    "check": Step(lambda prefix: {"checks": check.check(prefix)}, exclusive=True),
    "stage": Step(apply.stage, exclusive=True),
    "switch": Step(apply.switch, exclusive=True),
}
SHARED = {
    "prefix": {"type": "raw"},
    "key": {"type": "raw", "no_log": True},
    "key_from_file": {"type": "list", "elements": "str", "default": [], "no_log": True},
}


def main() -> None:
    run_step(STEPS, SHARED)


if __name__ == "__main__":
    main()
