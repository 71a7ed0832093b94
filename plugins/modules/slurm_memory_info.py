#!/usr/bin/python
# Copyright: the gpunode.hpc contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: slurm_memory_info
short_description: Work out the memory that a job gets by default
description:
  - Returns the defaults that the role C(slurm_single_node) writes into slurm.conf and job_submit.lua.
  - Under V(per_node), that is (O(real_memory_mib) - O(reserved_mib)) / O(gpu_count), rounded down, so each GPU can run
    a job. With no GPU, a job gets the share of one of O(cores).
options:
  real_memory_mib:
    description: The host's memory.
    type: raw
    required: true
  gpu_count:
    description: The number of GPUs.
    type: raw
    required: true
  reserved_mib:
    description:
      - Memory reserved for the system; V(0) for none.
      - The default is a twentieth of the memory, at least 1 GiB and at most 32 GiB, but never more than a quarter.
    type: raw
  policy:
    description:
      - V(flexible), V(per_gpu) or V(per_node), with the same meaning as in C(slurm_single_node_memory_policy).
      - V(auto) is the policy that the role gives a new host, which is V(flexible).
    type: raw
    default: per_node
  cores:
    description: The cores that jobs can have. They count on a host without GPUs, and under V(flexible).
    type: raw
    default: 4
  threads_per_core:
    description: The threads of each core.
    type: raw
    default: 1
  shards:
    description: The shards of each GPU.
    type: raw
    default: 0
seealso:
  - plugin: gpunode.hpc.def_mem_per_node
    plugin_type: filter
extends_documentation_fragment: [gpunode.hpc.traits]
author: gpunode.hpc contributors (@gpunode)
"""

EXAMPLES = r"""
- name: Divide a DGX H100's memory, which gives 257989
  gpunode.hpc.slurm_memory_info:
    real_memory_mib: 2063917
    gpu_count: 8
    reserved_mib: 0
"""

RETURN = r"""
def_mem_per_node:
  description: One job's share, in MiB.
  returned: on a host with GPUs, or with O(policy=per_node)
  type: int
  sample: 257989
def_mem_per_gpu:
  description: The share of each of a job's GPUs, in MiB.
  returned: on a host with GPUs, unless O(policy=per_node)
  type: int
def_mem_per_cpu:
  description: The share of each CPU of a job without GPUs, in MiB.
  returned: with O(policy=flexible), or with O(policy=per_gpu) on a host without GPUs
  type: int
reserved_mib:
  description: The reserve that was used.
  returned: success
  type: int
"""

from functools import partial

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.slurm.plan import memory
from ..module_utils.steps.entry import finish


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "real_memory_mib": {"type": "raw", "required": True},
            "gpu_count": {"type": "raw", "required": True},
            "reserved_mib": {"type": "raw"},
            "policy": {"type": "raw", "default": "per_node"},
            "cores": {"type": "raw", "default": 4},
            "threads_per_core": {"type": "raw", "default": 1},
            "shards": {"type": "raw", "default": 0},
        },
        supports_check_mode=True,
    )
    finish(module, partial(memory.divide, **module.params))


if __name__ == "__main__":
    main()
