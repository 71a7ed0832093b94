#!/usr/bin/python
# Copyright: the gpunode.hpc contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: gpu_info
short_description: Describe the NVIDIA GPUs of a host or a snapshot
description:
  - Returns every GPU in one call. What cannot be known is null.
  - A broken driver or a lost card gives a warning and a RV(status) other than V(ok) or V(no_gpu). RV(gpus) is then
    incomplete, so check RV(status) before you configure anything from it.
options:
  snapshot:
    description:
      - A folder to read instead of the live host. C(nvidia-smi.xml), the output of C(nvidia-smi -q -x), is enough.
      - It may also hold C(list.txt) from C(nvidia-smi -L), C(compute-capability.csv) from
        C(nvidia-smi --query-gpu=uuid,compute_cap --format=csv), and C(sys/bus/pci/devices).
    type: path
  timeout:
    description: Seconds to wait for each answer of C(nvidia-smi).
    type: raw
    default: 60
extends_documentation_fragment: [gpunode.hpc.traits]
author: gpunode.hpc contributors (@gpunode)
"""

EXAMPLES = r"""
- name: Read this host's GPUs
  gpunode.hpc.gpu_info:
  register: found
  failed_when: found.status not in ['ok', 'no_gpu']

- name: Read those of a captured host
  gpunode.hpc.gpu_info:
    snapshot: captures/dgx1
"""

RETURN = r"""
status:
  description: How the GPUs and their driver are doing.
  returned: success
  type: str
  choices: [ok, no_gpu, no_driver, version_mismatch, gpu_lost, timeout, error]
problem:
  description: The fault and its fix. Null for V(ok) and V(no_gpu).
  returned: success
  type: str
driver_version:
  description: The driver's version.
  returned: success
  type: str
  sample: 580.178.04
nvidia_smi:
  description: The path of the program that was asked.
  returned: success
  type: str
gpus:
  description: The GPUs, in the order of C(nvidia-smi).
  returned: success
  type: list
  elements: dict
  contains:
    index: {description: The number that C(nvidia-smi) shows., type: int}
    minor: {description: The N of C(/dev/nvidiaN)., type: int}
    uuid: {description: The GPU's UUID., type: str}
    name: {description: The product name., type: str, sample: NVIDIA H200}
    pci_address: {description: The address as sysfs spells it., type: str, sample: "0000:a8:00.0"}
    memory_mib: {description: The GPU's memory., type: int}
    bar1_mib: {description: How much of it other PCI devices can reach at a time., type: int}
    compute_capability: {description: Major and minor version., type: str, sample: "9.0"}
    numa_node: {description: The NUMA node that it is attached to., type: int}
    mig:
      description: Multi-Instance GPU.
      type: dict
      contains:
        enabled: {description: Whether MIG mode is on., type: bool}
        devices:
          description:
            - Each has C(index), C(gpu_instance_id), C(compute_instance_id), C(memory_mib), C(profile), C(uuid)
              and C(start), the first memory slice of its GPU instance.
          type: list
          elements: dict
    lost: {description: Whether the driver lists the GPU and cannot reach it., type: bool}
missing:
  description: The PCI addresses of the GPUs that are lost, or that the driver ought to list and does not.
  returned: success
  type: list
  elements: str
nvlinks:
  description: With three or more GPUs, each pair that NVLinks join, with its C(gpus) and its number of C(links).
  returned: success
  type: list
  elements: dict
notes:
  description: What is unusual and no fault, such as an old card that the driver does not support.
  returned: success
  type: list
  elements: str
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.hardware import gpus
from ..module_utils.steps.entry import finish


def main() -> None:
    module = AnsibleModule(
        argument_spec={"snapshot": {"type": "path"}, "timeout": {"type": "raw", "default": 60}},
        supports_check_mode=True,
    )

    def work() -> dict[str, object]:
        found = gpus.observe(module.params["snapshot"], module.params["timeout"])
        return {**found, "warnings": [found["problem"]] if found["problem"] else found["notes"]}

    finish(module, work)


if __name__ == "__main__":
    main()
