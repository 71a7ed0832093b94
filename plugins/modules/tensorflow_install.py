#!/usr/bin/python
# Copyright: the gpunode.hpc contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: tensorflow_install
short_description: Install TensorFlow's wheel and prove it
description: Requires a right matrix product from it. A former install stays unless the new one gives that.
options:
  planned:
    description: The part C(install) of the role's plan.
    type: dict
    required: true
  built:
    description: What M(gpunode.hpc.build) returned as its packages.
    type: dict
    required: true
  wheelhouse:
    description: A folder with its dependencies, in place of the plan's.
    type: str
  force:
    description: Prove it although a pass is on record.
    type: bool
    default: false
  prove_only:
    description: Install nothing.
    type: bool
    default: false
extends_documentation_fragment: [gpunode.hpc.traits, gpunode.hpc.traits.internal]
author: gpunode.hpc contributors (@gpunode)
"""

EXAMPLES = r"""
- name: Install TensorFlow's wheel and prove it
  gpunode.hpc.tensorflow_install:
    planned: "{{ plan.install }}"
    built: "{{ built.packages }}"
"""

RETURN = r"""
ran:
  description: False if the result is that of an earlier run.
  returned: outside check mode
  type: bool
proved:
  description: What was proved, in words.
  returned: outside check mode
  type: list
  elements: str
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.entry import finish
from ..module_utils.tensorflow.install import converge


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "planned": {"type": "dict", "required": True},
            "built": {"type": "dict", "required": True},
            "wheelhouse": {"type": "str"},
            "force": {"type": "bool", "default": False},
            "prove_only": {"type": "bool", "default": False},
        },
        no_log=True,
        supports_check_mode=True,
    )
    finish(module, lambda: converge(module.params, module.check_mode))


if __name__ == "__main__":
    main()
