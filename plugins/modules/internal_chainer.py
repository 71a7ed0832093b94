#!/usr/bin/python
# Copyright: the gpunode.hpc contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: internal_chainer
short_description: Inspect or activate a Chainer environment
description: Does the host's part of the role C(chainermn_env), other than building.
options:
  step:
    description:
      - V(facts) gathers facts about Python, CUDA and the environment.
      - V(activate) points the environment at the built layers, and trains with two ranks.
    type: str
    required: true
    choices: [facts, activate]
attributes:
  check_mode:
    support: partial
    details: Steps that change the host or run a check are skipped.
extends_documentation_fragment: [gpunode.hpc.traits, gpunode.hpc.traits.internal, gpunode.hpc.traits.steps]
author: gpunode.hpc contributors (@gpunode)
"""

EXAMPLES = r"""
- name: Inspect or activate a Chainer environment
  gpunode.hpc.internal_chainer:
    step: facts
    options: {variables: {}}
"""

RETURN = r"""
# The roles read its results directly.
"""

from typing import cast

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.chainer.environment import converge
from ..module_utils.chainer.model import Options
from ..module_utils.chainer.observe import observe
from ..module_utils.entry import run_step


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "step": {"required": True, "choices": ["facts", "activate"]},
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
            "activate": lambda **options: converge(cast(Options, options), module.check_mode),
        },
        {},
    )


if __name__ == "__main__":
    main()
