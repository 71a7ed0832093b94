#!/usr/bin/python
# Copyright: the gpunode.hpc contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: internal_facts
short_description: Gather the facts about a host
description: Returns the type C(HostFacts). It changes nothing.
options:
  parts:
    description: >-
      Any of C(hardware), C(ofed), C(nvidia_driver), C(gpudirect), C(munge), C(slurm), C(gpunode_command),
      C(gpu_monitor), C(login_limits), C(backup) and C(gpu_access). With an empty list, the module only checks
      that it runs as root.
    type: list
    elements: str
  known:
    description: Facts from an earlier call. If they have all parts, they are returned as they are.
    type: dict
  offers:
    description: Also ask the repositories which versions of the hardware roles' packages they have.
    type: bool
  in_cluster:
    description: Also gather what the hosts of a cluster must agree on.
    type: bool
  slurm_build:
    description: The prefix of a build that is to replace the host's Slurm. The facts then describe its programs.
    type: str
  steps_back:
    description: How many earlier entries of Slurm's history to return.
    type: raw
  request:
    description: What to look at. The action plugin fills it in.
    type: dict
extends_documentation_fragment: [gpunode.hpc.traits, gpunode.hpc.traits.internal]
author: gpunode.hpc contributors (@gpunode)
"""

EXAMPLES = "\n# Only the roles of the collection call this module.\n"

RETURN = "# The roles read its results directly."

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.facts.gather import gather
from ..module_utils.steps.entry import finish


def main() -> None:
    # The action plugin builds `request` from the other options. It may contain a mirror's password, hence no_log.
    module = AnsibleModule(
        argument_spec={
            "parts": {"type": "list", "elements": "str"},
            "known": {"type": "dict"},
            "offers": {"type": "bool"},
            "in_cluster": {"type": "bool"},
            "steps_back": {"type": "raw"},
            "slurm_build": {"type": "str"},
            "request": {"type": "dict"},
        },
        supports_check_mode=True,
        no_log=True,
    )
    finish(module, lambda: gather(module.params["request"]))


if __name__ == "__main__":
    main()
