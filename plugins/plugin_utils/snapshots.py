"""Store snapshots on the controller, and read them back."""

from __future__ import annotations

import json
import os
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, get_args, get_origin, get_type_hints, is_typeddict

from ..module_utils import values
from ..module_utils.errors import Refusal
from ..module_utils.facts.model import HostFacts
from ..module_utils.hardware import gpus, roles, snapshot, topology
from ..module_utils.hardware.model import GpuInfo
from ..module_utils.rdma import observe as rdma
from ..module_utils.slurm.paths import ACCOUNT, ACCOUNTING_STORAGE
from ..module_utils.snapshot.capture import FORMAT, MANIFEST
from ..module_utils.system import files

VARIABLE, USUAL = "gpunode_snapshot", "gpunode-snapshot"
# Every format has these facts, so a snapshot without one of them is damaged.
NEEDED = {
    "munge": ("prefix", "paths"),
    "slurm": ("version", "config_dir", "programs", "hostname", "systemd", "current"),
    "nvidia_driver": ("system", "gpus"),
    "ofed": ("system",),
    "gpudirect": ("system",),
}
ABSENT = object()


def host_folder(parent: Path, inventory_name: str) -> Path:
    return parent / inventory_name.replace("/", "_")


def inside(root: Path, path: Path) -> Path:
    if not path.resolve().is_relative_to(root.resolve()):
        raise Refusal(f"The host sent the path {path}, which leads out of its snapshot. Nothing was kept.")
    return path


def write(folder: Path, texts: Mapping[str, str], links: Mapping[str, str]) -> None:
    """Write the files and symlinks as a new folder. An existing folder of that name is renamed to a dated backup."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".") as scratch:
        new = Path(scratch, "new")
        for name, text in texts.items():
            inside(new, new / name).parent.mkdir(parents=True, exist_ok=True)
            (new / name).write_text(text, encoding="utf-8")
        for name, target in links.items():
            inside(new, new / name).parent.mkdir(parents=True, exist_ok=True)
            (new / name).symlink_to(os.path.relpath(new / target, (new / name).parent))
            inside(new, new / name)
        if folder.exists():
            folder.rename(f"{folder}.{time.strftime('%Y-%m-%d@%H%M%S')}~")
        new.rename(folder)


def find(given: object, name: str) -> Path:
    """The folder with this host's snapshot: the given folder itself, or its subfolder with the host's name.

    Without an inventory the host is localhost, and then a subfolder of any name is accepted if it is the only one.
    """
    usual = next((each for each in (Path(USUAL), Path.home() / USUAL) if each.is_dir()), Path(USUAL))
    folder = usual if values.unset(given) else Path(values.trimmed(given)).expanduser()
    available = sorted(path.parent for path in folder.glob(f"*/{MANIFEST}") if not path.parent.name.endswith("~"))
    for candidate in (
        folder,
        host_folder(folder, name),
        *(available if name == "localhost" and len(available) == 1 else []),
    ):
        if (candidate / MANIFEST).is_file():
            return candidate
    fix = f"Name one of {', '.join(map(str, available))}." if available else "Make one with playbooks/snapshot.yml."
    raise values.refuse(VARIABLE, str(folder), f"it holds no snapshot of {name}. {fix}")


def from_format_1(observed: Mapping[str, Any]) -> dict[str, Any]:
    """Convert the facts in a snapshot of format 1. Those that it lacks are added by `with_new_facts`."""
    slurm, previous = observed["slurm_single_node"], observed["slurm_single_node"]["former"]
    accounts = previous["keys"].get("accountingstoragetype") == ACCOUNTING_STORAGE and slurm["slurmdbd_conf"] == "ours"
    current = {
        "settings": {"slurmuser": ACCOUNT, **previous["keys"]},
        "daemons": [*["slurmdbd"] * accounts, *previous["duties"]],
        "gpus": previous["gpus"],
        "record": {"in_cluster": previous["in_cluster"], "memory_mib": previous["memory_mib"]},
    }
    munge = {**observed["munge"], "key": None, "works": False}
    return {**observed, "munge": munge, "slurm": {**slurm, "current": current, "queue": []}}


def with_new_facts(kind: Any, found: Any) -> Any:
    """Give each fact that was added after the snapshot was made the empty value of its type, such as None or []."""
    if is_typeddict(kind):
        known = {} if found is ABSENT else found
        return {
            **known,
            **{key: with_new_facts(each, known.get(key, ABSENT)) for key, each in get_type_hints(kind).items()},
        }
    if found is not ABSENT:
        return found
    if get_origin(kind) is Literal:
        return get_args(kind)[0]
    return None if type(None) in get_args(kind) else (get_origin(kind) or kind)()


def read_manifest(folder: Path) -> HostFacts:
    snapshot.check_sizes(folder)
    try:
        manifest = json.loads(files.read_stripped(folder / MANIFEST))
        if manifest["format"] not in (1, FORMAT):
            fix = f"it has format {manifest['format']!r}, of a later release. Upgrade gpunode.hpc."
            raise values.refuse(VARIABLE, str(folder), fix)
        observed = from_format_1(manifest["observed"]) if manifest["format"] == 1 else manifest["observed"]
        missing = [f"{part}.{key}" for part, keys in NEEDED.items() for key in keys if key not in observed[part]]
        if missing:
            raise KeyError(missing[0])
        facts: HostFacts = with_new_facts(HostFacts, observed)
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
        raise values.refuse(VARIABLE, str(folder), f"its {MANIFEST} is damaged ({cause}). Capture it again.") from error
    return facts


def read(folder: Path, variables: Mapping[str, object]) -> HostFacts:
    """Read a snapshot as HostFacts. `variables` decide which hardware roles run."""
    observed = read_manifest(folder)
    seen: GpuInfo = observed["nvidia_driver"]["gpus"]
    if (folder / "nvidia-smi.xml").exists() and seen["gpus"]:
        seen = {**gpus.observe_snapshot(str(folder)), "nvidia_smi": seen["nvidia_smi"]}
    observed["gpu_monitor"]["systemd"] = observed["login_limits"]["systemd"] = observed["slurm"]["systemd"]
    observed["backup"].update(
        {"systemd": observed["slurm"]["systemd"], "munge_key": observed["munge"]["paths"]["key-file"]}
    )
    hardware = roles.reasons_to_skip(variables, seen, rdma.has_adapter(folder))
    return {**observed, "gpus": seen, "topology": topology.observe(str(folder)), "hardware": hardware}
