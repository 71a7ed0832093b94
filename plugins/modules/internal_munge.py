#!/usr/bin/python
# Copyright: the gpunode.hpc contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: internal_munge
short_description: Install, rotate or check the munge key
description: Runs the steps of the role C(munge) for which Ansible has no built-in module. The key is never shown.
options:
  step:
    description:
      - V(install_key) puts the given key in place, or generates one.
      - V(start) runs munged on the key that is in place.
      - V(check) encodes and decodes a credential.
      - V(stage) puts the next key beside the one in use.
      - V(switch) runs munged on the staged key.
    type: str
    required: true
    choices: [install_key, start, check, stage, switch]
  prefix:
    description: The folder of a munge that is not the distribution's.
    type: raw
  key:
    description: The key in base64, as the user wrote it.
    type: raw
  key_from_file:
    description: The content of the user's key file in base64, as the only entry.
    type: list
    elements: str
    default: []
  backup:
    description: Keep a key that is replaced.
    type: bool
    default: true
attributes:
  check_mode:
    support: none
extends_documentation_fragment: [gpunode.hpc.traits, gpunode.hpc.traits.internal]
author: gpunode.hpc contributors (@gpunode)
"""

EXAMPLES = r"""
- name: Install, rotate or check the munge key
  gpunode.hpc.internal_munge:
    step: check
"""

RETURN = r"""
# The roles read its results directly.
"""

from collections.abc import Mapping

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.entry import finish
from ..module_utils.munge import check, facts, key
from ..module_utils.system import lock, services


def work(module: AnsibleModule) -> Mapping[str, object]:
    step, prefix = module.params["step"], module.params["prefix"]
    if step == "check":
        return {"checks": check.check(prefix)}
    munge, given = facts.gather(prefix, []), key.given_key(module.params["key"], module.params["key_from_file"])
    path = munge["paths"]["key-file"]
    if step == "stage":
        return key.stage(path, given)
    if step == "install_key":
        return key.install(path, given, module.params["backup"])
    if step == "switch":
        key.install(path, key.read(f"{path}.next"), backup=True)
    return services.start([facts.service(munge)])


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "step": {"required": True, "choices": ["install_key", "start", "check", "stage", "switch"]},
            "prefix": {"type": "raw"},
            "key": {"type": "raw", "no_log": True},
            "key_from_file": {"type": "list", "elements": "str", "default": [], "no_log": True},
            "backup": {"type": "bool", "default": True},
        }
    )
    finish(module, lock.exclusive()(lambda: work(module)))


if __name__ == "__main__":
    main()
