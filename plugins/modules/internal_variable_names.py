#!/usr/bin/python
# Copyright: the gpunode.hpc contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: internal_variable_names
short_description: Report misspelt variables
description:
  - Runs on the controller. An unknown variable that has one of the collection's prefixes causes a warning that names
    the closest known variable. If the two differ by at most two characters, the task fails instead.
  - The patterns in C(gpunode_foreign_variables) are left alone.
options:
  role:
    description: Look only at the prefix of this role, and at C(gpunode_).
    type: str
extends_documentation_fragment: [gpunode.hpc.traits, gpunode.hpc.traits.internal]
author: gpunode.hpc contributors (@gpunode)
"""

EXAMPLES = "\n# Only the roles of the collection call this module.\n"

RETURN = "# The roles read its results directly."
