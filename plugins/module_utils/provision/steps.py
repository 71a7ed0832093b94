"""Plan work whose later parts depend on what the earlier ones install.

A role lists the steps that it can foresee, takes the first, observes again and plans again. So the next run
carries on from wherever one stopped, with no record of its progress.
"""

from __future__ import annotations

import posixpath
from collections.abc import Sequence
from typing import Any, Dict, Mapping

from .. import managed, values
from ..errors import Refusal
from ..system.model import SystemChanges

# `kind` names the task file that takes a step; `says` announces it, and identifies it within a run.
Step = Dict[str, Any]
Host = Mapping[str, Any]
REFRESH = "Refresh the package lists"


def for_system(systems: Mapping[str, Any], host: Host) -> dict[str, Any]:
    """A release's entries add to its distribution's."""
    system = host["system"]
    found = dict(systems.get(system["id"], {}))
    for key, value in systems.get(f"{system['id']} {system['version']}", {}).items():
        found[key] = {**found.get(key, {}), **value} if isinstance(value, Mapping) else value
    return found


def refresh() -> list[Step]:
    return [{"kind": "refresh", "says": REFRESH, "once": True}]


def packages(names: Sequence[str], host: Host, **options: object) -> list[Step]:
    """Those of `names` that are missing. Unless `options` say otherwise, nothing is removed to make room."""
    lacking = [name for name in dict.fromkeys(names) if name not in host["installed"]]
    step = {"kind": "packages", "says": f"Install {', '.join(lacking)}", "packages": lacking}
    return [{**step, "options": {"keep_others": True, **options}}] if lacking else []


def exact(name: str, version: str, host: Host) -> str:
    return f"{name}={version}" if host["manager"] == "apt" else f"{name}-{version}"


def files(wanted: Mapping[str, str], host: Host, obsolete: Sequence[str] = ()) -> list[Step]:
    """`obsolete` are paths to remove, if they are ours and unedited."""
    found = host["files"]
    parents = (parent for parent in dict.fromkeys(map(posixpath.dirname, wanted)) if parent not in host["folders"])
    plan: SystemChanges = {
        "packages": [],
        "accounts": [],
        "folders": [{"path": parent, "owner": "root", "mode": "0755"} for parent in parents],
        "files": managed.pending_files(wanted, found),
        "obsolete": managed.obsolete_files(wanted, {path: found[path] for path in obsolete if path in found}),
    }
    says = "; ".join(managed.announce({**plan, "folders": []}))
    return [{"kind": "files", "says": says, "plan": plan}] if says else []


def command(says: str, argv: Sequence[str], cure: str, **more: object) -> list[Step]:
    """`cures` may hold one for each exit status; `long` lets it outlive the connection."""
    return [{"kind": "command", "says": says, "argv": list(argv), "cure": cure, "cures": {}, "long": False, **more}]


def service(unit: str, host: Host, start: bool = True) -> list[Step]:
    found = host["units"].get(unit, {})
    if not host["systemd"] or (found.get("enabled") and (found["active"] or not start)):
        return []
    says = f"Start {unit}, now and at boot" if start else f"Start {unit} at boot"
    return [{"kind": "service", "says": says, "unit": unit, "enabled": True, "state": "started" if start else None}]


def stop_service(unit: str, host: Host) -> list[Step]:
    found = host["units"].get(unit, {})
    step = {"kind": "service", "says": f"Stop {unit}", "unit": unit, "enabled": False, "state": "stopped"}
    return [step] if found.get("enabled") or found.get("active") else []


def wait_for_user(message: str) -> list[Step]:
    return [{"kind": "stop", "says": message, "interrupts": True}]


def reboot(reason: str, variables: Mapping[str, Any], host: Host, otherwise: str = "") -> list[Step]:
    if not values.flag("gpunode_allow_reboot", variables.get("allow_reboot")):
        obstacle = f"gpunode_allow_reboot=true lets a run do it.{otherwise}"
    elif variables.get("connection") in ("local", "ansible.builtin.local"):
        obstacle = "A run cannot reboot the host that it runs on."
    elif host["jobs"]:
        obstacle = "This run leaves it, as Slurm jobs are running."
    else:
        return [{"kind": "reboot", "says": f"Reboot, as {reason}", "interrupts": True}]
    return wait_for_user(f"A reboot is pending, as {reason}. Reboot and run again, which carries on. {obstacle}")


def schedule(foreseen: Sequence[Mapping[str, Any]], done: Sequence[str]) -> dict[str, Any]:
    """A step with `once` leaves nothing to observe, or finds out by itself that its work is done."""
    foreseen = [each for each in foreseen if not (each.get("once") and each["says"] in done)]
    step = dict(foreseen[0]) if foreseen else None
    if step and step["says"] in done:
        cure = step.get("cure", "Look at the output of that step above, remove the cause and run again.")
        raise Refusal(f"This step ran, and the host is still as it was: {step['says']}. {cure}")
    written = [file for each in foreseen if each["kind"] == "files" for file in each["plan"]["files"]]
    written += [each["options"] for each in foreseen if each["kind"] == "repository"]
    return {"step": step, "done": list(done), "changes": [each["says"] for each in foreseen], "files": written}
