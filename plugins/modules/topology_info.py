#!/usr/bin/python
# Copyright: the gpunode.hpc contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: topology_info
short_description: Describe processors and memory the way slurmd counts them
description:
  - Reads sysfs, so it works before Slurm is installed. Offline CPUs do not count.
  - Where cores or sockets differ, the figures are rounded down, as slurmd rounds them.
options:
  snapshot:
    description: A folder with C(sys/devices/system) and C(proc/meminfo) in it, to read instead of the live host.
    type: path
extends_documentation_fragment: [gpunode.hpc.traits]
author: gpunode.hpc contributors (@gpunode)
"""

EXAMPLES = r"""
- name: Read sockets, cores and memory
  gpunode.hpc.topology_info:
  register: found
"""

RETURN = r"""
topology:
  description: The host's layout.
  returned: success
  type: dict
  contains:
    cpus: {description: Online hardware threads., type: int}
    sockets: {description: Sockets that have an online CPU., type: int}
    cores_per_socket: {description: Cores divided by sockets., type: int}
    threads_per_core: {description: CPUs divided by cores., type: int}
    equal_sockets: {description: Whether all sockets have the same number of cores., type: bool}
    hybrid: {description: Whether cores differ in kind or in threads., type: bool}
    memory_mib: {description: The memory of the NUMA nodes that have CPUs., type: int}
    numa_nodes:
      description: Each node's C(id), and the C(sockets) that it touches, in Slurm's numbering.
      type: list
      elements: dict
    cpu_limit: {description: The CPUs that a container may use. Null if all., type: int}
    memory_limit_mib: {description: The memory that a container may use. Null if all., type: int}
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.hardware import topology
from ..module_utils.steps.entry import finish


def main() -> None:
    module = AnsibleModule(argument_spec={"snapshot": {"type": "path"}}, supports_check_mode=True)
    finish(module, lambda: {"topology": topology.observe(module.params["snapshot"])})


if __name__ == "__main__":
    main()
