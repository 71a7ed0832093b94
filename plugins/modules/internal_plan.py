#!/usr/bin/python
# Copyright: the gpunode.hpc contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: internal_plan
short_description: Run a planner
description: Runs on the controller. It returns the plan, or fails with the planner's refusal.
options:
  planner:
    description: The path of a function below C(plugins/plugin_utils), such as C(slurm.host.plan).
    type: str
    required: true
  role:
    description: Pass this role's variables to the planner as C(variables).
    type: str
  inputs:
    description: The planner's other arguments.
    type: dict
extends_documentation_fragment: [gpunode.hpc.traits, gpunode.hpc.traits.internal]
author: gpunode.hpc contributors (@gpunode)
"""

EXAMPLES = "\n# Only the roles of the collection call this module.\n"

RETURN = "# The roles read its results directly."
