"""Write gres.conf."""

from __future__ import annotations

import os
import stat
from typing import TYPE_CHECKING

from ... import values
from ...hardware import topology as host_topology
from ...hardware.model import Topology
from ...system import files
from .. import config
from ..plan import gres

if TYPE_CHECKING:
    from ansible.module_utils.basic import AnsibleModule

MODE = 0o644


def converge(module: AnsibleModule, given: object, path: str, topology: Topology | None) -> dict[str, object]:
    layout = host_topology.observe() if topology is None else topology
    if layout and not {"equal_sockets", "cores_per_socket", "numa_nodes"} <= set(layout):
        raise values.refuse("topology", layout, "give what gpunode.hpc.topology_info returns as topology.")
    shards = values.count("shards", module.params["shards"])
    gpus = gres.validated(given)
    schedulable, present = gres.devices(gpus), files.read(path)
    wanted = gres.render(gpus, schedulable, gres.core_ranges(gpus, schedulable, layout), shards)
    changed = wanted != present or stat.S_IMODE(os.stat(path).st_mode) != MODE
    result: dict[str, object] = {"changed": changed, "gres": gres.node_gres(schedulable, shards), "content": wanted}
    warnings, before = gres.left_out(gpus), len(config.gres_devices(present or ""))
    if len(schedulable) < before:
        warnings.append(f"{path} listed {values.plural(before, 'GPU')} and shrinks to {len(schedulable)}.")
    if wanted != present:
        result["diff"] = {"before_header": path, "after_header": path, "before": present or "", "after": wanted}
    if changed and not module.check_mode:
        if not os.path.isdir(os.path.dirname(os.path.abspath(path))) or os.path.isdir(path):
            raise values.refuse("path", path, "name a file in a folder that exists.")
        if present is not None and module.params["backup"]:
            result["backup_file"] = module.backup_local(path)
        files.write(path, wanted.encode(), MODE)
    return {**result, "warnings": warnings}
