#!/usr/bin/python
# Copyright: the gpunode.hpc contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: internal_output
short_description: Write a report, a snapshot, a preview or downloads, or ask the user
description: Runs on the controller, and changes no configuration of the host.
options:
  writer:
    description: A function, named as for M(gpunode.hpc.internal_plan).
    type: str
    required: true
  inputs:
    description: Its arguments.
    type: dict
extends_documentation_fragment: [gpunode.hpc.traits, gpunode.hpc.traits.internal]
author: gpunode.hpc contributors (@gpunode)
"""

EXAMPLES = "\n# Only the roles of the collection call this module.\n"

RETURN = "# The roles read its results directly."
