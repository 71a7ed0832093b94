"""Plan GDRCopy: its library by the build engine, and its kernel module by DKMS."""

from __future__ import annotations

from typing import Any

from .. import managed, values
from ..errors import Refusal
from ..mpi import request
from ..provision import modules, steps
from ..provision.steps import Host, Step

NAME, MODULE = "gdrcopy", "gdrdrv"
# From EasyBuild's recipe GDRCopy-2.5.2-GCCcore-15.2.0.eb.
RELEASES = {"2.5.2": "32bc7b2c198dd97ec251de0ff4823252c95e31a4c79a5f843c82514c9af2052b"}
# The module makes no device file.
START = [
    f"modprobe {MODULE}",
    f"sh -c 'rm -f /dev/{MODULE}; mknod -m 666 /dev/{MODULE} c $$(sed -n \"s/ {MODULE}$$//p\" /proc/devices) 0'",
]


def download(version: str) -> dict[str, str]:
    return {"url": f"https://github.com/NVIDIA/gdrcopy/archive/v{version}.tar.gz", "sha256": RELEASES[version]}


def release(variables: Host) -> tuple[str, Any] | None:
    """The version and its source, if it is asked for."""
    given = {key: variables.get(f"gdrcopy_{key}") for key in ("version", "source")}
    package = request.package("gpudirect_gdrcopy", given, "", "2")
    return package.release(RELEASES, download) if values.flag("gpudirect_gdrcopy", variables.get("gdrcopy")) else None


def recipe(version: str, source: Any) -> dict[str, Any]:
    return {
        "name": NAME,
        "version": version,
        "system": "custom",
        "sources": [source],
        "build": [["make", "config", "lib", "prefix=@prefix@"]],
        "install": [
            ["make", "lib_install", "prefix=@prefix@"],
            "mkdir -p @prefix@/module/src",
            f"cp -R src/{MODULE} @prefix@/module/src",
            "cp -R scripts @prefix@/module",
        ],
        "creates": ["include/gdrapi.h", "lib/libgdrapi.so", f"module/src/{MODULE}/Makefile"],
        "files": {
            "module/dkms.conf": managed.with_header(
                [
                    *(f"PACKAGE_NAME={MODULE}", f"PACKAGE_VERSION={version}", "AUTOINSTALL=yes", "CLEAN=true"),
                    f"MAKE[0]=\"cd src/{MODULE} && 'make' KVER=$kernelver\"",
                    *(f"BUILT_MODULE_NAME[0]={MODULE}", f"BUILT_MODULE_LOCATION[0]=src/{MODULE}"),
                    "DEST_MODULE_LOCATION[0]=/updates/dkms",
                ]
            )
        },
        "disk_mib": 50,
    }


def plan(version: str, source: Any, host: Host) -> list[Step]:
    """A module from a package stays, and a container uses its host's."""
    found = host["gdrcopy"]
    has_module = host["container"] or found["module"]
    library = [
        {"kind": "build", "says": f"Build GDRCopy {version}", "recipes": [recipe(version, source)], "once": True}
    ]
    compiler = steps.packages(["gcc", "make", "libc6-dev" if host["manager"] == "apt" else "glibc-devel"], host)
    if has_module:
        return [] if found["library"] and found["version"] in (None, version) else [*compiler, *library]
    if not found["driver_sources"]:
        raise Refusal(
            "gpudirect_gdrcopy is set, but its module needs the driver's sources, and /usr/src/nvidia-* has none. "
            "Install the driver's DKMS package, or unset it."
        )
    adding = ["dkms", "add", f"{host['prefix']}/pkg/{NAME}/current/module"]
    building = ["dkms", "install", f"{MODULE}/{version}", "-k", host["kernel"]]
    cure = "A new kernel may need a newer GDRCopy: name one in gpudirect_gdrcopy_source."
    return [
        *steps.refresh(),
        *modules.tools(host),
        *compiler,
        *library,
        *([] if version in found["dkms"] else steps.command(f"Give {MODULE} to DKMS", adding, cure)),
        *steps.command(f"Build {MODULE} for {host['kernel']}", building, cure, long=True),
    ]
