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
  step:
    description: The name of an entry in the module's table C(STEPS).
    type: str
    required: true
  options:
    description: The arguments of the step's function.
    type: dict
    default: {}
attributes:
  check_mode:
    support: partial
    details: Steps that change the host or run a check are skipped.
"""
