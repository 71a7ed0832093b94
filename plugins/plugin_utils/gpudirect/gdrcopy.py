"""Plan GDRCopy. The build engine builds its library, and DKMS builds its kernel module."""

from __future__ import annotations

from ...module_utils import values
from ...module_utils.build import source_request
from ...module_utils.build.model import GivenSource, Recipe
from ...module_utils.errors import Refusal
from ...module_utils.gpudirect.model import GDRCOPY, GDRCOPY_MODULE, GpuDirectFacts
from .. import templates
from ..provision import changes, modules
from .model import GdrCopyPlan

# From EasyBuild's recipe GDRCopy-2.5.2-GCCcore-15.2.0.eb.
RELEASES = {"2.5.2": "32bc7b2c198dd97ec251de0ff4823252c95e31a4c79a5f843c82514c9af2052b"}


def download(version: str) -> GivenSource:
    return {"url": f"https://github.com/NVIDIA/gdrcopy/archive/v{version}.tar.gz", "sha256": RELEASES[version]}


def release(variables: values.Variables) -> tuple[str, GivenSource] | None:
    """The version and the source of GDRCopy, or None unless gpudirect_gdrcopy is set."""
    given = {key: variables.get(f"gdrcopy_{key}") for key in ("version", "source")}
    package = source_request.read("gpudirect_gdrcopy", given, "", "2")
    return package.release(RELEASES, download) if values.flag("gpudirect_gdrcopy", variables.get("gdrcopy")) else None


def recipe(version: str, source: GivenSource) -> Recipe:
    return {
        "name": GDRCOPY,
        "version": version,
        "system": "custom",
        "sources": [source],
        "build": [["make", "config", "lib", "prefix=@prefix@"]],
        "install": [
            ["make", "lib_install", "prefix=@prefix@"],
            "mkdir -p @prefix@/module/src",
            f"cp -R src/{GDRCOPY_MODULE} @prefix@/module/src",
            "cp -R scripts @prefix@/module",
        ],
        "creates": ["include/gdrapi.h", "lib/libgdrapi.so", f"module/src/{GDRCOPY_MODULE}/Makefile"],
        "files": {"module/dkms.conf": templates.render("gpudirect", "dkms.conf", version=version)},
        "disk_mib": 50,
    }


def plan(version: str, source: GivenSource, host: GpuDirectFacts) -> GdrCopyPlan | None:
    """Plan what is left to build. An installed kernel module is kept, and a container uses the module of its host."""
    found, library = host["gdrcopy"], recipe(version, source)
    compiler = changes.missing(["gcc", "make", "libc6-dev" if host["manager"] == "apt" else "glibc-devel"], host)
    if host["container"] or found["module"]:
        is_current = found["library"] and found["version"] in (None, version)
        return None if is_current else GdrCopyPlan(build_tools=compiler, library=library, source_for_dkms="", module="")
    if not found["driver_sources"]:
        raise Refusal(
            "gpudirect_gdrcopy is set, but its module needs the driver's sources, and /usr/src/nvidia-* has none. "
            "Install the driver's DKMS package, or unset gpudirect_gdrcopy."
        )
    return GdrCopyPlan(
        build_tools=list(dict.fromkeys([*modules.build_tools(host), *compiler])),
        library=library,
        source_for_dkms="" if version in found["dkms"] else f"{host['prefix']}/pkg/{GDRCOPY}/current/module",
        module=f"{GDRCOPY_MODULE}/{version}",
    )


def describe(planned: GdrCopyPlan, kernel: str) -> list[str]:
    return [
        *changes.describe_packages(planned["build_tools"]),
        f"Build GDRCopy {planned['library']['version']}",
        *([f"Build {GDRCOPY_MODULE} for {kernel}"] if planned["module"] else []),
    ]
