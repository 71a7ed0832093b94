# Copyright: the gpunode.hpc contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
name: def_mem_per_node
short_description: The memory that a job gets by default
description:
  - The DefMemPerNode that the role C(slurm_single_node) writes.
  - M(gpunode.hpc.slurm_memory_info) gives the same, and the other defaults.
positional: gpu_count, reserved_mib
options:
  _input:
    description: The host's memory in MiB.
    type: raw
    required: true
  gpu_count:
    description: The number of GPUs.
    type: raw
    required: true
  reserved_mib:
    description: Memory kept from jobs; V(0) for none. The default is that of M(gpunode.hpc.slurm_memory_info).
    type: raw
  cores:
    description: The cores that jobs can have. They count only on a host without GPUs.
    type: raw
    default: 4
  shards:
    description: The shards of each GPU.
    type: raw
    default: 0
  policy:
    description: As in M(gpunode.hpc.slurm_memory_info). A host without GPUs has this default only under V(per_node).
    type: raw
    default: per_node
author: gpunode.hpc contributors (@gpunode)
"""

EXAMPLES = r"""
share: "{{ 2063917 | gpunode.hpc.def_mem_per_node(8, reserved_mib=0) }}"  # 257989
"""

RETURN = r"""
_value:
  description: One job's share, in MiB.
  type: int
"""

from collections.abc import Callable

from ansible.errors import AnsibleFilterError

from ..module_utils import values
from ..module_utils.errors import Refusal
from ..module_utils.slurm.plan import memory


def def_mem_per_node(
    real_memory_mib: object,
    gpu_count: object,
    reserved_mib: object = None,
    cores: object = 4,
    shards: object = 0,
    policy: object = "per_node",
) -> int:
    try:
        defaults = memory.divide(real_memory_mib, gpu_count, reserved_mib, policy, cores, shards=shards)
        if "def_mem_per_node" not in defaults:
            raise values.refuse("policy", policy, "without GPUs, the role writes DefMemPerCPU. Use slurm_memory_info.")
    except Refusal as refusal:
        raise AnsibleFilterError(str(refusal)) from None
    return defaults["def_mem_per_node"]


class FilterModule:
    def filters(self) -> dict[str, Callable[..., object]]:
        return {"def_mem_per_node": def_mem_per_node}
