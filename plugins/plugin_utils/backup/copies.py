"""Keep archives on the controller, and choose and check the one to restore."""

from __future__ import annotations

import base64
import json
import os
import shutil
import tempfile
import time
from collections.abc import Container, Mapping
from pathlib import Path
from typing import Any

import yaml

from ...module_utils import values
from ...module_utils.backup import fresh_host
from ...module_utils.slurm import archive
from ...module_utils.slurm.paths import ROLE
from ...module_utils.system import files
from .. import shipped
from ..controller import ControllerAction, output_folder
from ..slurm.model import HostPlan
from . import settings

VARIABLE, USUAL = "gpunode_backup_dir", "gpunode-backup"


class SettingsDumper(yaml.SafeDumper):
    """The stored values have been rendered already, so Ansible must not take them for templates."""

    def represent_text(self, text: str) -> yaml.ScalarNode:
        is_risky = any(mark in text for mark in ("{{", "{%", "{#"))
        return self.represent_scalar("!unsafe", text) if is_risky else self.represent_str(text)


SettingsDumper.add_representer(str, SettingsDumper.represent_text)


def prepare(action: ControllerAction, given: object) -> dict[str, str]:
    """Return a private folder to fetch an archive into."""
    folder = output_folder(VARIABLE, given, USUAL)
    if action.check_mode:
        return {}
    folder.mkdir(0o700, parents=True, exist_ok=True)
    return {"incoming": tempfile.mkdtemp(prefix=".incoming-", dir=folder)}


def keep(incoming: str) -> dict[str, object]:
    """Check the archive that was fetched, and put it beside the earlier ones."""
    fetched = Path(incoming, "archive")
    kept = Path(incoming).with_name(archive.name_for(archive.read(fetched)))
    fetched.chmod(0o600)
    fetched.replace(kept)
    return {"archive": str(kept)}


def discard(incoming: str) -> dict[str, object]:
    shutil.rmtree(incoming)
    return {}


def find(given: object, hostname: str, is_only_host: bool) -> Path:
    """Return the archive that is named, or else the folder's newest one of this host, or of its only host."""
    usual = next((each for each in (Path(USUAL), Path.home() / USUAL) if each.is_dir()), Path(USUAL))
    place = (usual if values.unset(given) else Path(values.trimmed(given)).expanduser()).absolute()
    if place.is_file() and is_only_host:
        return place
    found = archive.by_host(place)
    if hostname in found or (len(found) == 1 and is_only_host):
        return found.get(hostname, next(iter(found.values())))[-1]
    fix = f"It has those of {', '.join(found)}: name one file, for one host." if found else "Name the folder of yours."
    raise values.refuse(VARIABLE, str(place), f"you can read no archive of {hostname} there. {fix}")


def choose(given: object, hostname: str, is_only_host: bool) -> dict[str, object]:
    path = find(given, hostname, is_only_host)
    manifest = archive.read(path)
    made = time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(manifest["time"]))
    # The checksums of the jobs' scripts would only make every later task slower.
    manifest["files"] = {name: digest for name, digest in manifest["files"].items() if "/" not in name}
    return {"path": str(path), "manifest": manifest, "text": f"the backup of {manifest['host']} from {made}"}


def check_slurm(manifest: archive.Manifest, planned: HostPlan) -> dict[str, object]:
    fresh_host.refuse_misfit(manifest, planned["version"], planned["cluster_name"], "slurmdbd" in planned["daemons"])
    return {}


def missing_variables(manifest: archive.Manifest, stored: Mapping[str, Any], named: Container[str]) -> dict[str, Any]:
    """Return the old server's variables that this run does not set, with the choices that a host remembers."""
    remembered: dict[str, object] = {f"{ROLE}_accounting": archive.DUMP in manifest["files"]}
    if manifest["memory_policy"] == "per_gpu":
        remembered[f"{ROLE}_memory_policy"] = "per_gpu"
    if manifest["retention_days"] not in (None, shipped.defaults("gpu_monitor")["gpu_monitor_retention_days"]):
        remembered["gpu_monitor_retention_days"] = manifest["retention_days"]
    wanted = {**remembered, **{name: stored[name] for name in settings.lasting(stored)}}
    return {name: value for name, value in wanted.items() if name not in named}


def variables(action: ControllerAction, path: str) -> dict[str, object]:
    """Return the variables that make a host into the old server. They hold secrets.

    The old settings that this run lacks are also written beside the archive, for later runs.
    """
    with tempfile.TemporaryDirectory() as scratch:
        manifest = archive.read(path, Path(scratch), (archive.KEY, archive.SETTINGS))
        stored = json.loads(files.read(f"{scratch}/{archive.SETTINGS}") or "{}").get("variables", {})
        key = Path(scratch, archive.KEY).read_bytes() if archive.KEY in manifest["files"] else b""
    named = settings.named(action)
    found, notes = missing_variables(manifest, stored, named), []
    lacking = {name: found[name] for name in found if name in stored}
    if lacking and not action.check_mode:
        folder = Path(path).parent if os.access(Path(path).parent, os.W_OK) else Path.home()
        target = folder / Path(path).name.replace(".tar.gz", "-settings.yml")
        files.write(str(target), yaml.dump(lacking, Dumper=SettingsDumper).encode(), 0o600, follow=False)
        notes.append(f"Some settings came from the backup. For later runs, add the lines of {target} to settings.yml.")
    if key and all(values.unset(action.variable(name)) for name in ("munge_key", "munge_key_file")):
        found["munge_key"] = base64.b64encode(key).decode()
    return {"variables": {**found, "munge_replace_key": True}, "notes": notes}
