#!/usr/bin/python
# Copyright: the gpunode.hpc contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: gres_conf
short_description: Write Slurm's gres.conf for a list of GPUs
description:
  - Writes one line for each GPU, with its device file and a readable type such as C(h100) or C(rtx_3090).
  - C(Cores=) covers the whole sockets of the GPU's NUMA node, and is left out where that is unknown.
  - Lists MIG devices by profile, and warns of a GPU in MIG mode that has none.
  - Warns if the new file lists fewer GPUs than the old one.
  - The file is replaced atomically, with mode 0644.
options:
  gpus:
    description: The list that M(gpunode.hpc.gpu_info) returns. Each entry needs C(minor).
    type: list
    elements: dict
    required: true
  shards:
    description: How many shards each whole GPU has. Needs Slurm 22.05.
    type: raw
    default: 0
  path:
    description: The file to write.
    type: path
    required: true
  topology:
    description:
      - What M(gpunode.hpc.topology_info) returns for the GPUs' host. The default is that of the live host.
      - An empty dictionary leaves C(Cores=) out.
    type: dict
  backup:
    description: Keep a dated copy of the file that is replaced.
    type: bool
    default: false
attributes:
  diff_mode:
    support: full
extends_documentation_fragment: [gpunode.hpc.traits]
author: gpunode.hpc contributors (@gpunode)
"""

EXAMPLES = r"""
- name: Read the GPUs
  gpunode.hpc.gpu_info:
  register: found

- name: Describe them to Slurm
  gpunode.hpc.gres_conf:
    gpus: "{{ found.gpus }}"
    path: /etc/slurm/gres.conf
"""

RETURN = r"""
gres:
  description: The matching C(Gres=) value for the node's line in slurm.conf.
  returned: success
  type: str
  sample: gpu:h100:8
content:
  description: The file's text.
  returned: success
  type: str
backup_file:
  description: The path of the backup of the previous file.
  returned: when one was made
  type: str
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.slurm.apply import gres_file
from ..module_utils.steps.entry import finish


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "gpus": {"type": "list", "elements": "dict", "required": True},
            "shards": {"type": "raw", "default": 0},
            "path": {"type": "path", "required": True},
            "topology": {"type": "dict"},
            "backup": {"type": "bool", "default": False},
        },
        supports_check_mode=True,
    )
    options = module.params
    finish(module, lambda: gres_file.converge(module, options["gpus"], options["path"], options["topology"]))


if __name__ == "__main__":
    main()
