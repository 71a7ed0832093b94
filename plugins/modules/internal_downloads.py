#!/usr/bin/python
# Copyright: the gpunode.hpc contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: internal_downloads
short_description: Gather downloads into a folder
description:
  - Runs on the controller. Fetches and checks the sources of each recipe into the folder C(gpunode_downloads), and
    whatever an earlier run listed there.
options:
  plans:
    description: The plans of roles, each with its C(recipes).
    type: list
    elements: dict
    required: true
extends_documentation_fragment: [gpunode.hpc.traits, gpunode.hpc.traits.internal]
author: gpunode.hpc contributors (@gpunode)
"""

EXAMPLES = "# Only the roles of the collection call this module."

RETURN = "# The roles read its results directly."
