#!/usr/bin/python
# Copyright: the gpunode.hpc contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: internal_report
short_description: Write the report of all hosts
description: Runs on the controller. Prints a table, and writes C(report.json) and C(report.html).
options:
  outcomes:
    description: The result of each host's health check, by inventory name. Without it, only O(folder) is checked.
    type: dict
  folder:
    description: The folder on the controller to write to. The default is C(gpunode-report).
    type: raw
extends_documentation_fragment: [gpunode.hpc.traits, gpunode.hpc.traits.internal]
author: gpunode.hpc contributors (@gpunode)
"""

EXAMPLES = "# Only the roles of the collection call this module."

RETURN = "# The roles read its results directly."
