#!/usr/bin/python
# Copyright: the gpunode.hpc contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: internal_preview
short_description: Read a snapshot, or show what was planned from it
description: Runs on the controller. It reads the variables C(gpunode_snapshot) and C(gpunode_preview_dir).
options:
  plans:
    description: The roles' plans, to show. Without them, the snapshot is read.
    type: list
    elements: dict
extends_documentation_fragment: [gpunode.hpc.traits, gpunode.hpc.traits.internal]
author: gpunode.hpc contributors (@gpunode)
"""

EXAMPLES = "# Only the roles of the collection call this module."

RETURN = "# The roles read its results directly."
