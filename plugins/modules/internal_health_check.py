#!/usr/bin/python
# Copyright: the gpunode.hpc contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: internal_health_check
short_description: Examine a GPU host
description: Describes the host, runs every check that applies, and looks for drift. It changes no configuration.
options:
  asked:
    description: The checked variables of the role host_report.
    type: dict
    required: true
  sources:
    description: The source code of the MPI test programs, by file name.
    type: dict
    required: true
attributes:
  check_mode:
    support: none
extends_documentation_fragment: [gpunode.hpc.traits, gpunode.hpc.traits.internal]
author: gpunode.hpc contributors (@gpunode)
"""

EXAMPLES = "# Only the roles of the collection call this module."

RETURN = "# The roles read its results directly."

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.report.host import examine
from ..module_utils.steps.entry import finish


def main() -> None:
    module = AnsibleModule(
        argument_spec={"asked": {"type": "dict", "required": True}, "sources": {"type": "dict", "required": True}}
    )
    finish(module, lambda: examine(module.params["asked"], module.params["sources"]))


if __name__ == "__main__":
    main()
