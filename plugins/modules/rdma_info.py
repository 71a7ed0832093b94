#!/usr/bin/python
# Copyright: the gpunode.hpc contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: rdma_info
short_description: List RDMA adapters, and each GPU's nearest one
description:
  - Reads sysfs, so it needs neither root nor RDMA tools. What cannot be known is null.
options:
  snapshot:
    description: A folder with C(sys/class/infiniband) in it, to read instead of the live host.
    type: path
  gpus:
    description: The list that M(gpunode.hpc.gpu_info) returned, to get RV(pairs).
    type: list
    elements: dict
    default: []
extends_documentation_fragment: [gpunode.hpc.traits]
author: gpunode.hpc contributors (@gpunode)
"""

EXAMPLES = r"""
- name: Read the GPUs
  gpunode.hpc.gpu_info:
  register: found

- name: Find each one's adapter
  gpunode.hpc.rdma_info:
    gpus: "{{ found.gpus }}"
  register: rdma
"""

RETURN = r"""
devices:
  description: The adapters, in the order of their names' numbers.
  returned: success
  type: list
  elements: dict
  contains:
    name: {description: Such as V(mlx5_0)., type: str}
    model: {description: The chip as the driver names it., type: str}
    board_id: {description: The board's firmware family., type: str}
    firmware: {description: The firmware's version., type: str}
    pci_address: {description: Null for a device in software., type: str}
    numa_node: {description: The NUMA node that it is attached to., type: int}
    nvswitch: {description: It leads to the host's NVSwitch and not to a network. Only root can tell., type: bool}
    ports:
      description: Its ports.
      type: list
      elements: dict
      contains:
        number: {description: Counted from 1., type: int}
        state: {description: "Such as V(active), V(down), or V(init) while no subnet manager runs.", type: str}
        physical_state: {description: Such as V(link_up) or V(polling)., type: str}
        rate_gbps: {description: Gbit/s. A port that is down reports one too., type: float}
        link_layer: {description: V(infiniband) or V(ethernet)., type: str}
        interface: {description: The network interface on it., type: str}
without_driver:
  description: PCI addresses of InfiniBand and Mellanox cards that have no RDMA device.
  returned: success
  type: list
  elements: str
stack:
  description: The installed RDMA software. Null if there is none.
  returned: success
  type: dict
  contains:
    name: {description: "V(rdma_core), V(mlnx_ofed) or V(doca_ofed).", type: str}
    version: {description: Its version; for V(doca_ofed) that of the OFED in it., type: str}
pairs:
  description:
    - The nearest port of each of O(gpus); empty if no adapter is on the PCI bus.
    - Active ports are preferred, and among those InfiniBand. GPUs are spread over ports that are equally near.
  returned: success
  type: list
  elements: dict
  contains:
    gpu: {description: The GPU's index., type: int}
    device: {description: The adapter's name., type: str}
    port: {description: The port's number., type: int}
    distance:
      description: What the two share; from near to far V(switch), V(host_bridge), V(numa_node) and V(system).
      type: str
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.rdma.observe import observe
from ..module_utils.steps.entry import finish


def main() -> None:
    module = AnsibleModule(
        argument_spec={"snapshot": {"type": "path"}, "gpus": {"type": "list", "elements": "dict", "default": []}},
        supports_check_mode=True,
    )
    finish(module, lambda: observe(module.params["snapshot"], module.params["gpus"]))


if __name__ == "__main__":
    main()
