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

EXAMPLES = r"""
- name: Examine the host
  gpunode.hpc.internal_health_check:
    asked: "{{ request }}"
    sources: "{{ programs }}"
"""

RETURN = r"""
inspection:
  description: The host's C(system), C(hardware), measured C(bandwidth), recorded GPU C(use) and C(findings).
  returned: success
  type: dict
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.entry import finish
from ..module_utils.health_check.host import examine


def main() -> None:
    module = AnsibleModule(
        argument_spec={"asked": {"type": "dict", "required": True}, "sources": {"type": "dict", "required": True}}
    )
    finish(module, lambda: examine(module.params["asked"], module.params["sources"]))


if __name__ == "__main__":
    main()
