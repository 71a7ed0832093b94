# Copyright: the gpunode.hpc contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
name: targets
short_description: The hosts that the collection's playbooks set up
description:
  - Without an inventory that is this host. With one, it is the group named by C(gpunode_hosts), or C(gpunode).
  - An unreadable inventory or an empty group is an error, where Ansible itself would warn and end with success.
options:
  _terms:
    description:
      - V(cluster) gives the groups of C(cluster.yml) instead, and V(any) gives them if the inventory has no other.
      - V(layout) gives a dictionary with their C(controller) and C(nodes), which is empty without them.
author: gpunode.hpc contributors (@gpunode)
"""

EXAMPLES = r"""
- name: Run on the same hosts as site.yml
  hosts: "{{ lookup('gpunode.hpc.targets') }}"
  tasks:
    - name: Answer
      ansible.builtin.ping:
"""

RETURN = r"""
_raw:
  description: A host pattern.
  type: list
  elements: str
"""

import glob
import os
import re
import sys
from pathlib import Path
from typing import Any

from ansible.errors import AnsibleLookupError
from ansible.plugins.lookup import LookupBase

from ..module_utils import targets
from ..module_utils.errors import Refusal
from ..module_utils.system import files

DEFAULT_INVENTORY = "/etc/ansible/hosts"


class LookupModule(LookupBase):
    def run(self, terms: list[str], variables: Any = None, **kwargs: Any) -> list[Any]:
        groups, sources = variables["groups"], list(variables.get("ansible_inventory_sources") or [])
        # Ansible lists its default inventory even if that file is missing or contains only comments.
        implied = sources == [DEFAULT_INVENTORY] and not groups["all"] and not targets.names_inventory(sys.argv)
        if implied and not re.search(r"^\s*[^#;\s]", files.read(DEFAULT_INVENTORY) or "", re.MULTILINE):
            sources = []
        names = ("gpunode_hosts", *targets.CLUSTER_GROUPS)
        given = {name: self._templar.template(variables.get(name)) for name in names}
        try:
            if terms == ["layout"]:
                return [targets.cluster(given, groups) or {}]
            for path in (path for source in sources for path in (source, *glob.glob(f"{glob.escape(source)}/*"))):
                if os.path.isfile(path) and os.access(path, os.R_OK):
                    targets.check_encoding(path, Path(path).read_bytes())
            return [targets.pattern_for(terms[0] if terms else "", given, groups, sources)]
        except Refusal as refusal:
            raise AnsibleLookupError(str(refusal)) from None
