#!/usr/bin/python
# Copyright: the gpunode.hpc contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: internal_packages
short_description: Record packages or add a signed repository
description: Takes the steps around a package install that the built-in modules do not offer.
options:
  step:
    description:
      - V(record) notes the packages that are about to be installed, for an uninstall.
      - V(add_repository) adds a repository whose key has the given fingerprint.
    type: str
    required: true
    choices: [record, add_repository]
attributes:
  check_mode:
    support: partial
    details: Steps that change the host or run a check are skipped.
extends_documentation_fragment: [gpunode.hpc.traits, gpunode.hpc.traits.internal, gpunode.hpc.traits.steps]
author: gpunode.hpc contributors (@gpunode)
"""

EXAMPLES = r"""
- name: Record packages or add a signed repository
  gpunode.hpc.internal_packages:
    step: record
    options: {names: [munge]}
"""

RETURN = r"""
# The roles read its results directly.
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.entry import run_step
from ..module_utils.provision.signing import add
from ..module_utils.system.packages import remember


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "step": {"required": True, "choices": ["record", "add_repository"]},
            "options": {"type": "dict", "default": {}},
        },
        supports_check_mode=True,
        # A source's address may hold a password, which would go to the system log.
        no_log=True,
    )
    run_step(module, {}, {"record": remember, "add_repository": add})


if __name__ == "__main__":
    main()
