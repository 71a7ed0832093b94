#!/usr/bin/python
# Copyright: the gpunode.hpc contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: internal_build_step
short_description: The host's half of the build engine
description: Takes one step for M(gpunode.hpc.build).
options:
  step:
    description: V(survey) reports what is missing, V(start) starts or joins a job, and V(watch) waits for progress.
    type: str
    required: true
    choices: [survey, start, watch]
  variables:
    description: The variables that all builds share, by name.
    type: dict
    default: {}
  packages:
    description: The recipes, with patches read and folders hashed.
    type: list
    elements: dict
    default: []
  commits:
    description: The commits that the survey found for git refs.
    type: dict
    default: {}
  request:
    description: The survey's hash of all requested builds, by which a running job is recognised.
    type: str
  uploads:
    description: Paths of files that the controller sent, by checksum or package.
    type: dict
    default: {}
  job:
    description: The job to watch.
    type: str
  seconds:
    description: How long to watch at most.
    type: int
    default: 30
attributes:
  check_mode:
    support: partial
    details: Only the survey, which changes nothing.
extends_documentation_fragment: [gpunode.hpc.traits, gpunode.hpc.traits.internal]
author: gpunode.hpc contributors (@gpunode)
"""

EXAMPLES = r"""
- name: Wait for a build to make progress
  gpunode.hpc.internal_build_step:
    step: watch
    job: "{{ started.job }}"
"""

RETURN = r"""
progress:
  description: Package, phase, steps done and elapsed time.
  returned: while a job runs
  type: str
outcome:
  description: How each package was installed, or the failure.
  returned: when a job has ended
  type: dict
"""

from ansible.module_utils.basic import AnsibleModule

from ..module_utils.build import engine
from ..module_utils.entry import finish


def main() -> None:
    module = AnsibleModule(
        argument_spec={
            "step": {"required": True, "choices": ["survey", "start", "watch"]},
            "variables": {"type": "dict", "default": {}},
            "packages": {"type": "list", "elements": "dict", "default": []},
            "commits": {"type": "dict", "default": {}},
            "request": {},
            "uploads": {"type": "dict", "default": {}},
            "job": {},
            "seconds": {"type": "int", "default": 30},
        },
        supports_check_mode=True,
        # Its arguments may hold a mirror's password, and would go to the system log.
        no_log=True,
    )
    if module.check_mode and module.params["step"] != "survey":
        module.exit_json(skipped=True)
    finish(module, lambda: engine.step(module.params))


if __name__ == "__main__":
    main()
