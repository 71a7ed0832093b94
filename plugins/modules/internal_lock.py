#!/usr/bin/python
# Copyright: the gpunode.hpc contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: internal_lock
short_description: Let one run at a time change a host
description: Fails, naming the holder, if another run that is still alive has the lock.
options:
  state:
    description: Whether this run takes the lock or releases it.
    type: str
    required: true
    choices: [held, released]
  unchanged:
    description: The C(paths) that a plan was made from, and the C(digest) that they must still have.
    type: dict
  run:
    description: This run. The action plugin fills it in.
    type: dict
  ended:
    description: A holder that the action plugin has found to be dead.
    type: dict
attributes:
  check_mode:
    support: none
extends_documentation_fragment: [gpunode.hpc.traits, gpunode.hpc.traits.internal]
author: gpunode.hpc contributors (@gpunode)
"""

EXAMPLES = "# Only the roles of the collection call this module."

RETURN = "# The roles read its results directly."

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.errors import Refusal
from ..module_utils.steps import lock
from ..module_utils.steps.entry import finish
from ..module_utils.system import files, managed


def work(module: AnsibleModule) -> dict[str, object]:
    run, unchanged = module.params["run"], module.params["unchanged"]
    if module.params["state"] == "released":
        lock.release(run)
        return {}
    holder = lock.acquire(run, module.params["ended"])
    if not holder and unchanged and managed.digest(files.observe_files(unchanged["paths"])) != unchanged["digest"]:
        lock.release(run)
        raise Refusal("Another run or an editor changed Slurm's files after this run had read them. Run again.")
    return {"holder": holder}


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "state": {"required": True, "choices": ["held", "released"]},
            "unchanged": {"type": "dict"},
            "run": {"type": "dict"},
            "ended": {"type": "dict"},
        }
    )
    finish(module, lambda: work(module))


if __name__ == "__main__":
    main()
