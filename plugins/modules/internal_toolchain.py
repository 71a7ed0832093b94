#!/usr/bin/python
# Copyright: the gpunode.hpc contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: internal_toolchain
short_description: Find or check the build tools
description: Does the host's part of the role C(toolchain), other than building.
options:
  step:
    description:
      - V(facts) gathers facts about the tools that the host has.
      - V(check) runs each tool.
    type: str
    required: true
    choices: [facts, check]
attributes:
  check_mode:
    support: partial
    details: Steps that change the host or run a check are skipped.
extends_documentation_fragment: [gpunode.hpc.traits, gpunode.hpc.traits.internal, gpunode.hpc.traits.steps]
author: gpunode.hpc contributors (@gpunode)
"""

EXAMPLES = r"""
- name: Find or check the build tools
  gpunode.hpc.internal_toolchain:
    step: facts
    options: {variables: {}}
"""

RETURN = r"""
# The roles read its results directly.
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.entry import run_step
from ..module_utils.toolchain.observe import for_role
from ..module_utils.toolchain.proof import prove


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "step": {"required": True, "choices": ["facts", "check"]},
            "options": {"type": "dict", "default": {}},
        },
        supports_check_mode=True,
        # A source's address may hold a password, which would go to the system log.
        no_log=True,
    )
    run_step(module, {"facts": lambda variables: {"host": for_role(variables)}}, {"check": prove})


if __name__ == "__main__":
    main()
