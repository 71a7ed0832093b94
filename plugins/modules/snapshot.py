#!/usr/bin/python
# Copyright: the gpunode.hpc contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: snapshot
short_description: Capture a host
description:
  - Keeps the host's hardware and system in a folder of the controller, under C(gpunode_snapshot).
  - Names, serials and addresses are replaced before they leave the host.
options:
  timeout: {description: Seconds to wait for C(nvidia-smi)., type: raw, default: 60}
  munge_prefix: {description: The folder of a munge that is not the distribution's., type: raw}
  munge_packages: {description: The packages of munge., type: list, elements: str, default: []}
  ofed_packages: {description: The packages of the RDMA stack., type: list, elements: str, default: []}
  slurm: {description: The options of M(gpunode.hpc.slurm_info)., type: dict, required: true}
extends_documentation_fragment: [gpunode.hpc.traits, gpunode.hpc.traits.internal]
author: gpunode.hpc contributors (@gpunode)
"""

EXAMPLES = r"""
- name: Capture the host
  gpunode.hpc.snapshot:
    slurm: {prefix: "", config_dir: "", packages: [slurmd], expected_version: "24.11"}
"""

RETURN = r"""
folder:
  description: The snapshot, on the controller.
  returned: success
  type: str
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.entry import finish
from ..module_utils.snapshot.capture import capture


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "timeout": {"type": "raw", "default": 60},
            "munge_prefix": {"type": "raw"},
            "munge_packages": {"type": "list", "elements": "str", "default": []},
            "ofed_packages": {"type": "list", "elements": "str", "default": []},
            "slurm": {"type": "dict", "required": True},
        },
        supports_check_mode=True,
    )
    finish(module, lambda: capture(module.params))


if __name__ == "__main__":
    main()
