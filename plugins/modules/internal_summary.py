#!/usr/bin/python
# Copyright: the gpunode.hpc contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: internal_summary
short_description: Show the summary of a role
description: Runs on the controller. It fails if one of the checks has failed.
options:
  plan:
    description: A dictionary with any of the lists C(found), C(notes) and C(next), or a build role's plan.
    type: dict
  result:
    description: The result of the role's check.
    type: dict
    required: true
  planner:
    description: The function that describes a build, named as for M(gpunode.hpc.internal_plan).
    type: str
  built:
    description: The packages that M(gpunode.hpc.build) returned to that role.
    type: dict
extends_documentation_fragment: [gpunode.hpc.traits, gpunode.hpc.traits.internal]
author: gpunode.hpc contributors (@gpunode)
"""

EXAMPLES = "\n# Only the roles of the collection call this module.\n"

RETURN = "# The roles read its results directly."
