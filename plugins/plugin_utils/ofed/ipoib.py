"""Plan the systemd units that set the IPoIB addresses. They work beside any network manager."""

from __future__ import annotations

import posixpath
from collections.abc import Sequence

from ...module_utils.errors import Refusal
from ...module_utils.ofed.model import UNIT_FOLDER, UNMANAGED, OfedFacts, ipoib_unit
from ...module_utils.system import managed
from .. import templates
from ..provision import changes
from .model import Address, Ipoib


def unchanged(host: OfedFacts) -> Ipoib:
    return Ipoib(outdated_units=[], settings=changes.files({}, host), units=[], lost_interfaces=[])


def plan(entries: Sequence[Address], host: OfedFacts) -> Ipoib:
    """A unit is stopped before its file changes, so that it removes its old address."""
    if entries and not host["systemd"]:
        raise Refusal(
            "ofed_ipoib is set, but this host has no systemd to keep the addresses. "
            "In a container, set them on the container's host."
        )
    by_unit = {ipoib_unit(entry["asked"]): entry for entry in entries}
    wanted = {f"{UNIT_FOLDER}/{name}": templates.render("ofed", "ipoib.service", **by_unit[name]) for name in by_unit}
    units = {path: file["content"] for path, file in host["files"].items() if path.startswith(UNIT_FOLDER)}
    ours = [path for path, content in units.items() if managed.is_ours(content)]
    outdated = [posixpath.basename(path) for path in ours if wanted.get(path) != units[path]]
    if entries and host["network_manager"]:
        wanted[UNMANAGED] = templates.render("ofed", "unmanaged.conf", interfaces=[each["asked"] for each in entries])
    starting = [name for name in by_unit if name in outdated or changes.stopped([name], host)]
    return Ipoib(
        outdated_units=changes.started(outdated, host),
        settings=changes.files(wanted, host, obsolete=[*ours, UNMANAGED]),
        units=starting,
        lost_interfaces=[
            entry["asked"]
            for name, entry in by_unit.items()
            if name not in starting and entry["address"] not in host["addresses"].get(entry["asked"], [])
        ],
    )


def describe(planned: Ipoib) -> list[str]:
    return [
        *(f"Stop {unit}" for unit in planned["outdated_units"]),
        *changes.describe_files(planned["settings"]),
        *changes.describe_services(planned["units"]),
        *(f"Give {interface} its address again" for interface in planned["lost_interfaces"]),
    ]
