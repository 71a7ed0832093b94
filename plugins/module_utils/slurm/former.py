"""What a host's present files say. Each host reads its own, as a cluster's slurm.conf grows with the cluster."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from .. import managed
from . import gres, layout, member, paths, syntax


def content(files: Mapping[str, Any], config_dir: str, name: str) -> str:
    return str(files.get(f"{config_dir}/{name}", {}).get("content", ""))


def read(files: Mapping[str, Any], config_dir: str, hostname: str) -> dict[str, Any]:
    text = content(files, config_dir, "slurm.conf")
    in_cluster = bool(member.SECTION.search(text))
    own = re.escape(syntax.short_name(hostname)) if in_cluster else r"\S+"
    memory = re.search(rf"^# RealMemory: (\d+) MiB found.*\n(?:#.*\n)*NodeName={own} ", text, re.MULTILINE)
    return {
        "keys": syntax.parse(text),
        "in_cluster": in_cluster,
        # Outside a cluster of ours, the role gives the host both.
        "duties": layout.read(text, hostname).duties if in_cluster else list(paths.DAEMONS),
        "memory_mib": int(memory[1]) if memory else None,
        "gpus": len(gres.listed(content(files, config_dir, "gres.conf"))),
        "foreign": managed.foreign_files(files),
    }
