"""Plan the fabric manager. On a host with NVSwitch, CUDA starts only while one of the driver's own version runs."""

from __future__ import annotations

from .. import managed, versions
from ..errors import Refusal
from ..provision import modules, steps
from ..provision.steps import Host, Step
from .request import ROLE

UNIT = "nvidia-fabricmanager.service"
PACKAGES = ("nvidia-fabricmanager*", "nvidia-fabric-manager", "nvlsm", "infiniband-diags")
AT_BOOT = "/etc/modules-load.d/gpunode-nvswitch.conf"


def names(version: str) -> list[str]:
    """The package's name differs between branches and packagers."""
    return [
        "nvidia-fabricmanager",
        f"nvidia-fabricmanager-{version.split('.', maxsplit=1)[0]}",
        "nvidia-fabric-manager",
    ]


def lacking(version: str | None, host: Host) -> bool:
    return bool(host["nvswitch"]) and (not version or versions.numbers(host["fabric"]) != versions.numbers(version))


def on_offer(version: str, host: Host) -> str | None:
    offers = ((name, each) for name in names(version) for each in (host["offered"] or {}).get(name, []))
    return next((steps.exact(name, each, host) for name, each in offers if versions.upstream(each) == version), None)


def install(version: str | None, host: Host) -> list[Step]:
    if not lacking(version, host):
        return []
    package = on_offer(version, host) if version else None
    if version and host["offered"] is not None and not package:
        raise Refusal(
            f"This host has an NVSwitch, and no repository has the fabric manager {version}, which is the driver's "
            f"version. Upgrade the driver, or name a repository that has it in {ROLE}_repository."
        )
    helpers = ["nvlsm", "infiniband-diags"] if host["nvswitch"] == "adapter" else []
    # One of another branch may have another name, and must give way.
    return steps.packages([package or "the fabric manager", *helpers], host, keep_others=False, exactly=True)


def start(host: Host) -> list[Step]:
    found = []
    if host["nvswitch"] == "adapter":
        found += steps.files({AT_BOOT: managed.with_header(["ib_umad"])}, host)
        cure = "The fabric manager needs it. On Ubuntu, install linux-modules-extra for the running kernel."
        found += modules.load([] if "ib_umad" in host["loaded"] else ["ib_umad"], cure, host)
    return [*found, *steps.service(UNIT, host)] if host["nvswitch"] else []
