#!/usr/bin/python
# Copyright: the gpunode.hpc contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: internal_hardware_check
short_description: Check the driver, RDMA or GPUDirect
description: Runs a CUDA kernel or a transfer, unless the same configuration has already passed.
extends_documentation_fragment: [gpunode.hpc.traits.steps, gpunode.hpc.traits, gpunode.hpc.traits.internal]
author: gpunode.hpc contributors (@gpunode)
"""

EXAMPLES = "\n# Only the roles of the collection call this module.\n"

RETURN = "# The roles read its results directly."

from typing import Any

from ..module_utils.driver import proof as driver
from ..module_utils.gpudirect import proof as gpudirect
from ..module_utils.hardware.roles import CHECK_RECORDS
from ..module_utils.rdma import proof as rdma
from ..module_utils.steps.entry import Step, run_step
from ..module_utils.system import check_records

CHECKS = {"nvidia_driver": driver.check, "ofed": rdma.check, "gpudirect": gpudirect.check}


def check(role: str, wanted: Any) -> dict[str, object]:
    return {
        "checks": check_records.run_once(CHECK_RECORDS[role], wanted["fingerprint"], True, lambda: CHECKS[role](wanted))
    }


# The action plugin takes the options `force` and `record`, and decides from them whether to call this.
STEPS = {"check": Step(check)}


def main() -> None:
    run_step(STEPS)


if __name__ == "__main__":
    main()
