"""Plan the fabric manager. With an NVSwitch, CUDA works only while a fabric manager of the driver's version runs."""

from __future__ import annotations

from ...module_utils import versions
from ...module_utils.driver.model import DriverFacts
from ...module_utils.errors import Refusal
from ..provision import changes
from .request import ROLE


def names(version: str) -> list[str]:
    """The package's name differs between branches and packagers."""
    return ["nvidia-fabricmanager", f"nvidia-fabricmanager-{versions.series(version, 1)}", "nvidia-fabric-manager"]


def lacks_manager(version: str | None, host: DriverFacts) -> bool:
    return bool(host["nvswitch"]) and (not version or versions.numbers(host["fabric"]) != versions.numbers(version))


def missing_helpers(host: DriverFacts) -> list[str]:
    """From HGX B200 on, the fabric manager reaches the NVSwitch through a subnet manager of its own."""
    return changes.missing(["nvlsm", "infiniband-diags"], host) if host["nvswitch"] == "adapter" else []


def is_incomplete(version: str | None, host: DriverFacts) -> bool:
    """Whether the fabric manager or its subnet manager, nvlsm, is missing.

    A fabric manager that was not installed from a package, as in a cloud image, includes its own nvlsm.
    """
    is_packaged = any(name.startswith("nvidia-fabric") for name in host["installed"])
    return lacks_manager(version, host) or (is_packaged and "nvlsm" in missing_helpers(host))


def on_offer(version: str, host: DriverFacts) -> str | None:
    """The installable package of the fabric manager for this driver version, if the repositories have one."""
    offers = ((name, each) for name in names(version) for each in (host["offered"] or {}).get(name, []))
    return next((changes.exact(name, each, host) for name, each in offers if versions.upstream(each) == version), None)


def needs_repository(version: str | None, host: DriverFacts) -> bool:
    """Ubuntu has the fabric manager, but only NVIDIA's repository has nvlsm."""
    if not version or host["offered"] is None or not is_incomplete(version, host):
        return False
    lacks_nvlsm = "nvlsm" in missing_helpers(host) and "nvlsm" not in host["offered"]
    return lacks_nvlsm or (lacks_manager(version, host) and not on_offer(version, host))


def packages(version: str | None, host: DriverFacts) -> list[str]:
    if not lacks_manager(version, host):
        return missing_helpers(host) if is_incomplete(version, host) else []
    package = on_offer(version, host) if version else None
    if version and host["offered"] is not None and not package:
        raise Refusal(
            f"This host has an NVSwitch, and no repository has the fabric manager {version}, which is the driver's "
            f"version. Run upgrade_driver.yml, or name a repository that has it in {ROLE}_repository."
        )
    return [package or "the fabric manager", *missing_helpers(host)]
