# Copyright: the gpunode.hpc contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
options: {}
attributes:
  check_mode:
    description: Can say what it would change without changing it.
    support: full
  diff_mode:
    description: Shows the difference that it makes.
    support: none
  idempotent:
    description: A second run with the same options changes nothing.
    support: full
"""

    INTERNAL = r"""
options: {}
notes:
  - This module is private to the collection's roles. Its options and results may change in any release.
"""

    STEPS = r"""
options:
  options:
    description: The arguments of the step.
    type: dict
    default: {}
"""
