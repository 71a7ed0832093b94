"""Decide whether this Slurm can confine jobs on this host."""

from __future__ import annotations

from typing import NamedTuple

from .. import versions
from .model import Capabilities, Line


class Obstacle(NamedTuple):
    cause: str
    fix: str

    def __str__(self) -> str:
        return f"{self.cause}. {self.fix}"


def obstacle(host: Capabilities) -> Obstacle | None:
    """Return why jobs cannot be confined with cgroups, or None if they can."""
    if not host["systemd"]:
        return Obstacle("the host has no systemd", "To confine jobs, run Slurm on a host with systemd.")
    if host["cgroup_version"] is None:
        return Obstacle("root may not write cgroups here", "Use a privileged container, or a real host.")
    if host["cgroup_version"] == 2 and versions.within(host["version"], "<22.5"):
        return Obstacle(
            f"Slurm {host['version']} supports only cgroup v1, and the host runs v2",
            "Add systemd.unified_cgroup_hierarchy=0 to the kernel command line, reboot and run again, "
            "or upgrade Slurm: bin/setup upgrade_slurm",
        )
    if host["plugins"] is not None and f"cgroup_v{host['cgroup_version']}" not in host["plugins"]:
        fix = "Build it with the development files of dbus and the kernel headers."
        return Obstacle(f"this Slurm has no cgroup/v{host['cgroup_version']} plugin", fix)
    return None


def idle_plugin(version: str) -> str:
    """Return a CgroupPlugin for a host that cannot confine jobs.

    slurmd loads a cgroup plugin even if nothing uses it. The v2 plugin would create a cgroup at startup, and the
    plugins returned here do not.
    """
    return "disabled" if versions.within(version, ">=24.5") else "cgroup/v1"


def confines_devices(slurm_conf: Line, cgroup_conf: Line) -> bool:
    """Whether these settings keep a job away from other jobs' GPUs."""
    constrained = cgroup_conf.get("constraindevices", "").lower() in ("yes", "true", "1")
    return constrained and "cgroup" in slurm_conf.get("taskplugin", "")
