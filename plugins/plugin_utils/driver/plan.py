"""The plan of nvidia_driver: keep a driver that works, and otherwise install, hold, load and start one."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Mapping
from typing import cast

from ...module_utils import values, versions
from ...module_utils.driver import model
from ...module_utils.driver.model import NO_NOUVEAU, OTHER_DRIVERS, DriverFacts
from ...module_utils.errors import Refusal
from ...module_utils.hardware import diagnosis
from ...module_utils.provision.model import Repository
from ...module_utils.system import managed
from ...module_utils.system.model import SystemChanges
from .. import templates
from ..provision import changes, modules, repositories
from ..provision.model import Reboot
from . import choice, extras, fabric, request, sources, upgrade
from .model import DriverPlan, System
from .request import ROLE, Request

ALLOW = f"{ROLE}_install=true"
MODULE_PACKAGE = re.compile(r"nvidia.*dkms|kmod-nvidia|linux-modules-nvidia")


def is_managed(asked: Request, host: DriverFacts) -> bool:
    """Whether the role manages the driver: it installed the driver earlier, or may install what is missing now."""
    gpus = host["gpus"]
    is_incomplete = gpus["status"] != "ok" or fabric.is_incomplete(gpus["driver_version"], host)
    return not host["container"] and (NO_NOUVEAU in host["files"] or (asked.install and is_incomplete))


def lacks_driver(host: DriverFacts) -> bool:
    """Whether a driver must be installed. One that lacks only its module for this kernel is repaired instead."""
    packaged = any(map(MODULE_PACKAGE.search, host["installed"]))
    return host["gpus"]["status"] != "ok" and not (host["gpus"]["nvidia_smi"] and (host["modules"] or packaged))


class Planner:
    def __init__(self, variables: values.Variables, host: DriverFacts, system: System, upgrading: bool) -> None:
        self.variables, self.host, self.system, self.upgrading = variables, host, system, upgrading
        self.asked = request.read(variables)
        self.status = host["gpus"]["status"]
        self.managed = is_managed(self.asked, host)
        self.chosen = choice.choose(self.asked, host, system) if self.managed and lacks_driver(host) else None
        self.from_nvidia = self.chosen if self.chosen and self.chosen.source == "nvidia" else None
        ready = not self.managed or self.status == "ok" or (host["kernel"] in host["modules"] and not self.chosen)
        self.kernel = host["kernel"] if ready else modules.target(host)
        self.version = None if self.chosen else host["gpus"]["driver_version"] or host["modules"].get(self.kernel)
        self.branch = self.chosen.branch if self.chosen else next(iter(versions.numbers(self.version)), None)
        self.builds_module = self.managed and not (self.chosen or self.version)
        self.holds_driver = (self.managed or upgrading) if self.asked.hold is None else self.asked.hold

    def check(self) -> None:
        if self.chosen and self.host["runfile"]:
            raise Refusal("The driver from a .run file does not work. Remove it with nvidia-uninstall, and run again.")
        if self.builds_module and not self.host["dkms"]:
            raise Refusal(
                f"The installed driver has no module for the kernel {self.kernel}, and DKMS does not know it. "
                "Install that module from the driver's original source, or remove the driver, and run again."
            )

    def repository(self) -> Repository | None:
        for_extras = extras.packages(self.asked, {**self.host, "offered": None}, self.branch)
        if self.from_nvidia or for_extras or (self.managed and fabric.needs_repository(self.version, self.host)):
            return sources.repository(self.asked, self.host, self.system, bool(self.from_nvidia))
        return None

    def settings(self, repository: Repository | None) -> SystemChanges:
        wanted = {}
        if self.managed:
            wanted[NO_NOUVEAU] = templates.render(ROLE, "modprobe.conf", other_drivers=OTHER_DRIVERS)
        if self.managed and self.host["nvswitch"] == "adapter":
            wanted[model.NVSWITCH_MODULES] = templates.render(ROLE, "nvswitch-modules.conf")
        if self.host["nvswitch"] and posixpath.dirname(model.NEEDRESTART) in self.host["folders"]:
            wanted[model.NEEDRESTART] = templates.render(ROLE, "needrestart.conf")
        wanted.update(sources.low_priority(self.host) if repository and not self.from_nvidia else {})
        wanted.update(sources.non_free(self.host) if self.chosen else {})
        return changes.files(wanted, self.host, obsolete=[model.LOW_PRIORITY] if self.from_nvidia else [])

    def unheld_driver(self) -> list[str]:
        """The driver's packages that are not held. Upgrading them while the module is loaded makes new jobs fail."""
        installed = {} if self.host["container"] else self.host["installed"]
        names = [name for name, version in installed.items() if versions.upstream(version) == self.version]
        names += upgrade.kernel_followers(self.host) if names else []
        return [name for name in names if name not in self.host["held"]]

    def holds(self) -> list[str]:
        of_extras = set(extras.to_hold(self.asked, self.host)) - set(self.host["held"])
        return sorted({*of_extras, *(self.unheld_driver() if self.holds_driver else ())})

    def reboot(self) -> Reboot:
        host = self.host
        must_load = self.managed and self.status not in ("ok", "no_gpu")
        others = [name for name in OTHER_DRIVERS if name in host["loaded"]]
        enrolment = modules.enrolment(host) if must_load else None
        if enrolment:
            return enrolment
        if self.status == "version_mismatch":
            reason = "nvidia-smi reports a driver/library version mismatch: an older module is still loaded"
        elif must_load and self.kernel != host["kernel"]:
            reason = f"the driver's module is for the kernel {self.kernel}, and {host['kernel']} is running"
        elif must_load and others:
            reason = f"{others[0]} is loaded, and holds the GPUs"
        else:
            return changes.NO_REBOOT
        return changes.reboot(reason, self.variables, host)

    def modules(self) -> list[str]:
        if not self.managed or self.status == "no_gpu" or self.reboot()["reason"]:
            return []
        for_nvswitch = self.host["nvswitch"] == "adapter" and "ib_umad" not in self.host["loaded"]
        return ["nvidia"] * (self.status != "ok") + ["ib_umad"] * for_nvswitch

    def services(self) -> list[str]:
        if not (self.managed or self.upgrading) or self.status == "no_gpu":
            return []
        persistence = self.managed and bool(self.chosen or model.PERSISTENCE_UNIT in self.host["units"])
        units = [model.PERSISTENCE_UNIT] * persistence + [model.FABRIC_UNIT] * bool(self.host["nvswitch"])
        return changes.stopped(units, self.host)

    def found(self) -> str:
        gpus = values.plural(len(self.host["gpus"]["gpus"]), "GPU")
        if self.status == "ok":
            return f"Driver {self.version} runs {gpus}; " + (
                "it is held" if self.holds_driver else "it is kept as it is"
            )
        if self.chosen:
            return f"Driver {self.branch} with {self.chosen.modules} modules, from the source {self.chosen.source}"
        return f"Driver {self.version} is installed, and runs no GPU" if self.version else "No NVIDIA driver runs"

    def warnings(self) -> list[str]:
        if not self.version or self.asked.branch in (None, self.branch):
            return []
        return [
            f"{ROLE}_branch is {self.asked.branch}, but the host has driver {self.version}, and an installed driver "
            "is never replaced by this run. To change the branch, run upgrade_driver.yml"
        ]

    def notes(self) -> list[str]:
        host, notes = self.host, self.warnings()
        if self.status == "ok" and not self.managed and fabric.is_incomplete(self.version, host):
            lacking = f"no fabric manager {self.version}" if fabric.lacks_manager(self.version, host) else "no nvlsm"
            notes.append(f"This host has an NVSwitch and {lacking}; {ALLOW} installs it")
        if self.asked.hold is None and not self.holds_driver and self.unheld_driver():
            notes.append(
                "An automatic upgrade of the driver would make new jobs fail until a reboot. "
                f"To hold the driver at this version, set {ROLE}_hold=true"
            )
        if host["container"] and self.asked.install:
            notes.append("A container uses its host's driver, so none is installed")
        return notes

    def plan(self) -> DriverPlan:
        self.check()
        repository, from_nvidia, holds = self.repository(), self.from_nvidia, self.holds()
        # The available packages are unknown until the new repository has been added.
        host: DriverFacts = {**self.host, "offered": None} if repository else self.host
        settings, gpus = self.settings(repository), host["gpus"]["gpus"]
        is_stale = self.managed and self.kernel in host["stale_initramfs"]
        return DriverPlan(
            settings=settings,
            repository_tools=repositories.tools(repository, host),
            repository=repository,
            stream=sources.stream(from_nvidia.branch, from_nvidia.modules == "open", host) if from_nvidia else "",
            branch_packages=sources.pinning_packages(from_nvidia.branch, host) if from_nvidia else [],
            build_tools=modules.build_tools(host) if self.chosen or self.builds_module else [],
            driver_packages=changes.missing(self.chosen.packages, host) if self.chosen else [],
            builds_module=self.builds_module,
            kernel=self.kernel,
            fabric_packages=fabric.packages(self.version, host) if self.managed else [],
            extra_packages=extras.packages(self.asked, host, self.branch),
            hold_tools=changes.missing([model.VERSIONLOCK], host) if holds and host["manager"] == "dnf" else [],
            holds=holds,
            initramfs_tool=("dracut" if host["dracut"] else "update-initramfs") if is_stale else "",
            reboot=self.reboot(),
            modules=self.modules(),
            services=self.services(),
            changes=[],
            needs_offers=False,
            files=changes.written([settings], repository),
            driver_coming=self.status in ("no_driver", "version_mismatch"),
            toolkit_coming=bool(self.asked.toolkit and not host["toolkit"]),
            found=[self.found()],
            notes=self.notes(),
            proof={
                "gpus": len(gpus),
                "fingerprint": managed.digest([host["boot"], self.version, [gpu["uuid"] for gpu in gpus]]),
                "force": values.flag("gpunode_force_proof", self.variables.get("force_proof")),
                "warnings": self.warnings(),
            },
        )


def installs(planned: DriverPlan) -> list[str]:
    return [
        *changes.describe_packages(planned["repository_tools"]),
        *changes.describe_repository(planned["repository"]),
        *([f"Enable the stream {planned['stream']}"] if planned["stream"] else []),
        *changes.describe_packages(planned["branch_packages"], planned["build_tools"], planned["driver_packages"]),
        *([f"Build the driver's module for {planned['kernel']}"] if planned["builds_module"] else []),
        *changes.describe_packages(planned["fabric_packages"], planned["extra_packages"], planned["hold_tools"]),
    ]


def describe(planned: DriverPlan) -> list[str]:
    return [
        *changes.describe_files(planned["settings"]),
        *installs(planned),
        *([f"Hold {', '.join(planned['holds'])} against upgrades"] if planned["holds"] else []),
        *([f"Keep nouveau out of the initramfs of {planned['kernel']}"] if planned["initramfs_tool"] else []),
        *changes.describe_reboot(planned["reboot"]),
        *changes.describe_modules(planned["modules"]),
        *changes.describe_services(planned["services"]),
    ]


def plan(
    variables: values.Variables,
    host: DriverFacts,
    systems: Mapping[str, Mapping[str, object]],
    upgrading: bool = False,
) -> DriverPlan:
    gpus = host["gpus"]
    fixable = ("no_driver", "version_mismatch") if not host["container"] else ()
    if gpus["problem"] and gpus["status"] not in fixable:
        raise Refusal(gpus["problem"])
    planner = Planner(variables, host, cast(System, changes.entries_for(systems, host)), upgrading)
    secure_boot = [modules.SECURE_BOOT] if host["secure_boot"] and planner.status == "no_driver" else []
    if planner.status == "no_driver" and not planner.managed:
        cause = diagnosis.cause_and_fix(gpus["status"], gpus["problem"] or "")[0]
        raise Refusal(" ".join([f"{cause} Set {ALLOW} to let this run install a driver.", *secure_boot]))
    planned = planner.plan()
    needs_offers = bool(installs(planned)) or host["offered"] is not None
    return {**planned, "changes": [*describe(planned), *secure_boot], "needs_offers": needs_offers}
