"""Plan the install of one of NVIDIA's stacks: DOCA-OFED from its repository, or MLNX_OFED by its installer."""

from __future__ import annotations

import fnmatch
from collections.abc import Sequence

from ...module_utils import values
from ...module_utils.build.model import Recipe
from ...module_utils.errors import Refusal
from ...module_utils.ofed.model import FIRMWARE, REPLACED, OfedFacts
from ...module_utils.ofed.request import Installer, Request
from ..provision import changes, modules, repositories
from .model import Software, System

DOCA = "https://linux.mellanox.com/public/repo/doca"
DOCA_VERSION = "3.2.3"
# In January 2026 NVIDIA signed the earlier releases with this key too. An older mirror needs the previous key.
DOCA_KEY = {
    "key": f"{DOCA}/public_keys/nvidia-doca-rpm-gpg-public-key.asc",
    "fingerprint": "70454E6BF5D9C2D3B78709E8DC726C5E41B9CC50",
}
ARCHITECTURES = {"x86_64": "x86_64", "aarch64": "arm64-sbsa"}
UNPACKED = "mlnx-ofed"
UNINSTALL_FIRST = "and must be removed first: run ofed_uninstall.sh, which stops the adapters."


def removals(lost: Sequence[str], asked: Request, who: str) -> list[str]:
    """The packages that the install will remove. Removing any outside the old RDMA stack needs ofed_allow_removals."""
    others = [name for name in lost if not any(fnmatch.fnmatch(name, pattern) for pattern in REPLACED)]
    if others and not asked.allow_removals:
        raise Refusal(
            f"{who} would remove {', '.join(others)}, in addition to replacing the RDMA stack. "
            "Set ofed_allow_removals=true to allow that, or keep the distribution's stack by unsetting ofed_source."
        )
    return list(lost)


def doca(asked: Request, host: OfedFacts, system: System, user_space_only: bool) -> Software:
    package, version = asked.doca_package(host["container"]), asked.doca_version or DOCA_VERSION
    present = host["installed"].get("doca-ofed") or host["installed"].get(package)
    mlnx_version = host["stack"]["version"] if host["stack"] and host["stack"]["name"] == "mlnx_ofed" else None
    if mlnx_version or (present and asked.doca_version and not present.startswith(f"{version}-")):
        fix = f"{mlnx_version or present} is installed, {UNINSTALL_FIRST}"
        raise values.refuse(*(("ofed_source", "doca_ofed") if mlnx_version else ("ofed_doca_version", version)), fix)
    names = changes.missing([*([] if present else [package]), *([FIRMWARE] if asked.update_firmware else [])], host)
    if not names:
        return {}
    lost = removals(host["lost"], asked, "DOCA-OFED")
    known, architecture = dict(DOCA_KEY), ARCHITECTURES.get(host["architecture"])
    if system.get("doca") and architecture:
        known["url"] = f"{DOCA}/{version}/{system['doca']}/{architecture}"
    if "url" in asked.repository and host["manager"] == "apt":
        known["key"] = "doca_keyring.gpg"
    repository = repositories.plan("doca", "ofed_repository", {**known, **asked.repository}, host)
    return Software(
        repository_tools=repositories.tools(repository, host),
        repository=repository,
        build_tools=[] if user_space_only else modules.build_tools(host),
        doca_packages=names,
        removals=lost,
    )


def check_fit(archive: Installer, host: OfedFacts) -> None:
    system = host["system"]
    same_release = archive.release == system["version"] or archive.release.split(".")[0] == system["version"]
    overruled = any(option in ("--skip-distro-check", "--distro") for option in archive.options)
    if archive.architecture != host["architecture"] or not (
        overruled or (archive.system == system["id"] and same_release)
    ):
        fix = f"this host is {system['id']} {system['version']} on {host['architecture']}. Name the file for that."
        raise values.refuse("ofed_installer.url", archive.file, fix)


def unpacking(archive: Installer) -> Recipe:
    """A recipe with which the build engine downloads, verifies and unpacks the installer."""
    return {
        "name": UNPACKED,
        "version": archive.version,
        "system": "custom",
        "sources": [archive.source],
        "install": [
            ["bsdtar", "-xf", archive.file, "-C", "@prefix@"] if archive.is_iso else ["cp", "-a", ".", "@prefix@"]
        ],
        "creates": ["mlnxofedinstall"],
        "modulefile": False,
        "portable": True,
        "disk_mib": 2048,
    }


def mlnx(asked: Request, archive: Installer, host: OfedFacts, system: System, user_space_only: bool) -> Software:
    if host["stack"] == {"name": "mlnx_ofed", "version": archive.version}:
        return {}
    if any(name.startswith("doca-ofed") for name in host["installed"]):
        fix = f"DOCA-OFED is installed, {UNINSTALL_FIRST}"
        raise values.refuse("ofed_source", "mlnx_ofed", fix)
    check_fit(archive, host)
    profile = any(option in ("--hpc", "--basic", "--guest", "--config", "-c") for option in archive.options)
    argv = [
        f"{host['prefix']}/pkg/{UNPACKED}/current/mlnxofedinstall",
        *(["--user-space-only"] if user_space_only else []),
        *([] if asked.update_firmware else ["--without-fw-update"]),
        *([] if profile else ["--all"]),
        # Without --force, the installer asks before it removes packages. `removals` checks those instead.
        *("--force", *archive.options),
    ]
    tools = changes.missing([*system.get("installer", []), *(system.get("iso", []) if archive.is_iso else [])], host)
    return Software(
        build_tools=[*tools, *([] if user_space_only else modules.build_tools(host))],
        installer={"version": archive.version, "unpacking": unpacking(archive), "command": argv},
        removals=removals(host["lost"], asked, "mlnxofedinstall"),
    )
