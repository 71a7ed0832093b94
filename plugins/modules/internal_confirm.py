#!/usr/bin/python
# Copyright: the gpunode.hpc contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: internal_confirm
short_description: Ask the user for confirmation
description: Runs on the controller. Without a terminal, and in check mode, it shows the warning and continues.
options:
  warning:
    description: What is about to happen.
    type: str
    required: true
  ask:
    description: Whether to ask at all.
    type: bool
    required: true
extends_documentation_fragment: [gpunode.hpc.traits, gpunode.hpc.traits.internal]
author: gpunode.hpc contributors (@gpunode)
"""

EXAMPLES = "\n# Only the roles of the collection call this module.\n"

RETURN = "# The roles read its results directly."
