#!/usr/bin/python
# Copyright: the gpunode.hpc contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: internal_snapshot
short_description: Capture a snapshot of a host
description: Keeps the snapshot on the controller, in the folder that C(gpunode_snapshot) names.
options:
  request:
    description: The facts to gather. The action plugin sets this option.
    type: dict
extends_documentation_fragment: [gpunode.hpc.traits, gpunode.hpc.traits.internal]
author: gpunode.hpc contributors (@gpunode)
"""

EXAMPLES = "# Only the roles of the collection call this module."

RETURN = "# The roles read its results directly."

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.snapshot.capture import capture
from ..module_utils.steps.entry import finish


def main() -> None:
    module = AnsibleModule(argument_spec={"request": {"type": "dict"}}, supports_check_mode=True, no_log=True)
    finish(module, lambda: capture(module.params["request"]))


if __name__ == "__main__":
    main()
