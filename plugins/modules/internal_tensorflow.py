#!/usr/bin/python
# Copyright: the gpunode.hpc contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: internal_tensorflow
short_description: Inspect a build host or install TensorFlow
description: Does the host's part of the role C(tf_source_build), other than building.
options:
  step:
    description:
      - V(facts) gathers facts about GPUs, memory, disks and tools.
      - V(install) installs the wheel, and multiplies two matrices.
    type: str
    required: true
    choices: [facts, install]
attributes:
  check_mode:
    support: partial
    details: Steps that change the host or run a check are skipped.
extends_documentation_fragment: [gpunode.hpc.traits, gpunode.hpc.traits.internal, gpunode.hpc.traits.steps]
author: gpunode.hpc contributors (@gpunode)
"""

EXAMPLES = r"""
- name: Inspect a build host or install TensorFlow
  gpunode.hpc.internal_tensorflow:
    step: facts
    options: {variables: {}}
"""

RETURN = r"""
# The roles read its results directly.
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.entry import run_step
from ..module_utils.tensorflow.install import converge
from ..module_utils.tensorflow.observe import observe


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "step": {"required": True, "choices": ["facts", "install"]},
            "options": {"type": "dict", "default": {}},
        },
        supports_check_mode=True,
        # A source's address may hold a password, which would go to the system log.
        no_log=True,
    )
    run_step(
        module,
        {
            "facts": lambda variables: {"host": observe(variables)},
            "install": lambda **options: converge(**options, check_mode=module.check_mode),
        },
        {},
    )


if __name__ == "__main__":
    main()
