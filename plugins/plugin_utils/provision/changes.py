"""Compare the packages, files and services that a hardware role wants with those that the host has."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from ...module_utils import values
from ...module_utils.provision.model import Repository, SystemFacts
from ...module_utils.system import managed
from ...module_utils.system.model import SystemChanges
from .model import Reboot, WrittenFile

NO_REBOOT = Reboot(reason="", obstacle="")


def entries_for(systems: Mapping[str, Mapping[str, object]], host: SystemFacts) -> dict[str, object]:
    """This host's entry in the table of systems in a role's vars/main.yml. A release extends its distribution."""
    system = host["system"]
    found = dict(systems.get(system["id"], {}))
    for key, value in systems.get(f"{system['id']} {system['version']}", {}).items():
        general = found.get(key)
        found[key] = {**general, **value} if isinstance(general, Mapping) and isinstance(value, Mapping) else value
    return found


def missing(names: Sequence[str], host: SystemFacts) -> list[str]:
    return [name for name in dict.fromkeys(names) if name not in host["installed"]]


def exact(name: str, version: str, host: SystemFacts) -> str:
    """The argument with which apt or dnf installs exactly this version."""
    return f"{name}={version}" if host["manager"] == "apt" else f"{name}-{version}"


def files(wanted: Mapping[str, str], host: SystemFacts, obsolete: Sequence[str] = ()) -> SystemChanges:
    """Plan the file changes. Paths in `obsolete` are removed if the collection wrote them and nobody edited them."""
    leftovers = {path: host["files"][path] for path in obsolete if path in host["files"]}
    planned = managed.plan_files(wanted, host["files"], host["folders"])
    return {**planned, "obsolete": managed.obsolete_files(wanted, leftovers)}


def stopped(units: Sequence[str], host: SystemFacts) -> list[str]:
    """The units that are not running, or are not enabled."""
    states = {unit: host["units"].get(unit) for unit in units if host["systemd"]}
    return [unit for unit, state in states.items() if not (state and state["enabled"] and state["active"])]


def started(units: Sequence[str], host: SystemFacts) -> list[str]:
    """The units that are running or enabled."""
    return [unit for unit in units if any(host["units"].get(unit, {}).values())]


def reboot(reason: str, variables: values.Variables, host: SystemFacts, alternative: str = "") -> Reboot:
    if not values.flag("gpunode_allow_reboot", variables.get("allow_reboot")):
        cause = f"To reboot automatically, set gpunode_allow_reboot=true.{alternative}"
    elif variables.get("connection") in ("local", "ansible.builtin.local"):
        cause = "A run cannot reboot the host that it runs on."
    elif host["jobs"]:
        cause = "This run does not reboot, because Slurm jobs are running."
    else:
        return Reboot(reason=reason, obstacle="")
    return Reboot(
        reason=reason,
        obstacle=f"A reboot is pending, because {reason}. Reboot, and run the same command again to continue. {cause}",
    )


def describe_reboot(planned: Reboot) -> list[str]:
    return [planned["obstacle"] or f"Reboot, because {planned['reason']}"] if any(planned.values()) else []


def describe_packages(*groups: Sequence[str]) -> list[str]:
    return [f"Install {', '.join(names)}" for names in groups if names]


def describe_files(planned: SystemChanges) -> list[str]:
    return managed.announce({**planned, "folders": []})


def describe_repository(new: Repository | None) -> list[str]:
    return [f"Add the repository {new['url']}, signed by {new['fingerprint']}"] if new else []


def describe_modules(names: Sequence[str]) -> list[str]:
    return [f"Load {', '.join(names)}"] if names else []


def describe_services(units: Sequence[str]) -> list[str]:
    return [f"Start {unit}, now and at boot" for unit in units]


def written(groups: Sequence[SystemChanges], new: Repository | None = None) -> list[WrittenFile]:
    listed = [WrittenFile(path=file["path"], content=file["content"]) for each in groups for file in each["files"]]
    return [*listed, WrittenFile(path=new["path"], content=new["content"])] if new else listed
