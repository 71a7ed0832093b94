# Copyright: the gpunode.hpc contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
name: file_base64
short_description: A binary file of the controller, in base64
description:
  - Reads files byte for byte, which P(ansible.builtin.file#lookup) does not, and decrypts those in a vault.
options:
  _terms:
    description: Paths, absolute or in the usual places for a role's files.
    type: list
    elements: str
    required: true
  variable:
    description: The variable that gave the path, for the error message.
    type: str
    default: The path
author: gpunode.hpc contributors (@gpunode)
"""

EXAMPLES = r"""
munge_key: "{{ lookup('gpunode.hpc.file_base64', 'munge.key') }}"
"""

RETURN = r"""
_raw:
  description: Each file's content.
  type: list
  elements: str
"""

import base64
import os
from pathlib import Path
from typing import Any

from ansible.errors import AnsibleLookupError
from ansible.plugins.lookup import LookupBase

from ..module_utils import values


class LookupModule(LookupBase):
    def run(self, terms: list[str], variables: Any = None, **kwargs: Any) -> list[str]:
        self.set_options(var_options=variables, direct=kwargs)
        return [self.encode(term, variables) for term in terms]

    def encode(self, term: str, variables: Any) -> str:
        name = values.trimmed(term)
        path = self.find_file_in_search_path(variables, "files", name, ignore_missing=True) or os.path.abspath(name)
        if not (os.path.isfile(path) and os.access(path, os.R_OK)):
            fix = "the controller has no such file that you may read. Correct the path."
            raise AnsibleLookupError(str(values.refuse(self.get_option("variable"), term, fix)))
        plain = self._loader.get_real_file(path)
        try:
            return base64.b64encode(Path(plain).read_bytes()).decode()
        finally:
            self._loader.cleanup_tmp_file(plain)
