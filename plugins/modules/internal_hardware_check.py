#!/usr/bin/python
# Copyright: the gpunode.hpc contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: internal_hardware_check
short_description: Check the driver, RDMA or GPUDirect
description: Runs a CUDA kernel or a transfer, and records the pass.
options:
  role:
    description: The role whose work is checked.
    type: str
    required: true
    choices: [nvidia_driver, ofed, gpudirect]
  wanted:
    description: The key C(proof) of the role's plan, which describes the check.
    type: dict
    required: true
  force:
    description: Run the check even if this configuration has passed it before.
    type: bool
  record:
    description: The record of the last pass, from the host's facts.
    type: dict
attributes:
  check_mode:
    support: none
extends_documentation_fragment: [gpunode.hpc.traits, gpunode.hpc.traits.internal]
author: gpunode.hpc contributors (@gpunode)
"""

EXAMPLES = "# Only the roles of the collection call this module."

RETURN = "# The roles read its results directly."

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.driver import proof as driver
from ..module_utils.gpudirect import proof as gpudirect
from ..module_utils.hardware.roles import CHECK_RECORDS
from ..module_utils.rdma import proof as rdma
from ..module_utils.steps.entry import finish
from ..module_utils.system import check_records

CHECKS = {"nvidia_driver": driver.check, "ofed": rdma.check, "gpudirect": gpudirect.check}


def main() -> None:
    # The action plugin uses force and record to decide whether to call this module.
    module = AnsibleModule(
        argument_spec={
            "role": {"required": True, "choices": list(CHECKS)},
            "wanted": {"type": "dict", "required": True},
            "force": {"type": "bool"},
            "record": {"type": "dict"},
        }
    )
    role, wanted = module.params["role"], module.params["wanted"]
    record, fingerprint = CHECK_RECORDS[role], wanted["fingerprint"]
    finish(module, lambda: {"checks": check_records.run_once(record, fingerprint, True, lambda: CHECKS[role](wanted))})


if __name__ == "__main__":
    main()
