"""The whole plan of nvidia_driver: keep a driver that works, and otherwise install, hold, load and start one."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from .. import managed, values, versions
from ..errors import Refusal
from ..hardware import diagnosis
from ..provision import modules, steps
from ..provision.steps import Host, Step
from . import choice, extras, fabric, install, request
from .request import ROLE, Request

# It also marks the driver as ours to finish and to hold.
NO_NOUVEAU = "/etc/modprobe.d/gpunode-nvidia.conf"
RIVALS = ("nouveau", "nova_core")
PERSISTENCE = "nvidia-persistenced.service"
VERSIONLOCK = "python3-dnf-plugin-versionlock"
ALLOW = f"{ROLE}_install=true"


def holds(asked: Request, version: str | None, host: Host) -> list[Step]:
    """An upgrade under a loaded module stops every new job, and NCCL's may be for another CUDA."""
    names = [
        name
        for name, installed in sorted(host["installed"].items())
        if (versions.upstream(installed) == version or (asked.nccl and "nccl" in name)) and name not in host["held"]
    ]
    if not names:
        return []
    apt = host["manager"] == "apt"
    argv = ["apt-mark", "hold", *names] if apt else ["dnf", "versionlock", "add", *names]
    holding = steps.command(f"Hold {', '.join(names)} against upgrades", argv, "Wait for other installs to end.")
    return [*steps.packages([] if apt else [VERSIONLOCK], host), *holding]


def initramfs(kernel: str, host: Host) -> list[Step]:
    if kernel not in host["stale_initramfs"]:
        return []
    argv = ["dracut", "--force", "--kver", kernel] if host["dracut"] else ["update-initramfs", "-u", "-k", kernel]
    return steps.command(f"Keep nouveau out of the initramfs of {kernel}", argv, "Make room in /boot.", long=True)


def activation(kernel: str, variables: Mapping[str, Any], host: Host) -> list[Step]:
    rivals = [name for name in RIVALS if name in host["loaded"]]
    if host["gpus"]["status"] == "version_mismatch":
        reason = "nvidia-smi reports a driver/library version mismatch: an older module is still loaded"
    elif kernel != host["kernel"]:
        reason = f"the driver's module is for the kernel {kernel}, and {host['kernel']} is running"
    elif rivals:
        reason = f"{rivals[0]} is loaded, and holds the GPUs"
    else:
        return modules.load(["nvidia"], "Look for NVRM lines in dmesg.", host)
    return steps.reboot(reason, variables, host)


def is_managed(asked: Request, host: Host) -> bool:
    gpus = host["gpus"]
    wanting = gpus["status"] != "ok" or fabric.lacking(gpus["driver_version"], host)
    return not host["container"] and (NO_NOUVEAU in host["files"] or (asked.install and wanting))


class Planner:
    def __init__(self, variables: Mapping[str, Any], host: Host, system: Mapping[str, Any]) -> None:
        self.variables, self.host, self.system = variables, host, system
        self.asked = request.read(variables)
        self.status = host["gpus"]["status"]
        self.managed = is_managed(self.asked, host)
        self.chosen = choice.choose(self.asked, host, system) if self.managed and install.is_needed(host) else None
        ready = not self.managed or self.status == "ok" or (host["kernel"] in host["modules"] and not self.chosen)
        self.kernel = host["kernel"] if ready else modules.target(host)
        self.version = None if self.chosen else host["gpus"]["driver_version"] or host["modules"].get(self.kernel)
        self.branch = self.chosen.branch if self.chosen else next(iter(versions.numbers(self.version)), None)

    def sources(self) -> list[Step]:
        host, for_driver = self.host, bool(self.chosen and self.chosen.source == "nvidia")
        for_extras = extras.plan(self.asked, {**host, "offered": None}, self.branch)
        unseen = self.version and host["offered"] is not None and not fabric.on_offer(self.version, host)
        for_fabric = self.managed and unseen and fabric.lacking(self.version, host)
        needed = for_driver or for_extras or for_fabric
        return install.repository(self.asked, host, self.system, for_driver) if needed else []

    def software(self) -> list[Step]:
        found = self.sources()
        # What a repository has is unknown until it is added.
        host = {**self.host, "offered": None} if found else self.host
        if self.chosen:
            found += install.plan(self.chosen, host)
        elif self.managed and not self.version:
            found += install.mend(self.kernel, host)
        if self.managed:
            found += fabric.install(self.version, host)
        return found + extras.plan(self.asked, host, self.branch)

    def start(self) -> list[Step]:
        host = self.host
        if not self.managed:
            return activation(self.kernel, self.variables, host) if self.status == "version_mismatch" else []
        found = initramfs(self.kernel, host)
        if self.status == "no_gpu":
            return found
        if self.status != "ok":
            found += [*modules.enrolment(host), *activation(self.kernel, self.variables, host)]
        persistence = steps.service(PERSISTENCE, host) if self.chosen or PERSISTENCE in host["units"] else []
        return [*found, *persistence, *fabric.start(host)]

    def foreseen(self) -> list[Step]:
        blacklist = managed.with_header(f"blacklist {name}" for name in RIVALS)
        software = self.software()
        return [
            *(steps.refresh() if software else []),
            *(steps.files({NO_NOUVEAU: blacklist}, self.host) if self.managed else []),
            *software,
            *holds(self.asked, self.version if self.managed else None, self.host),
            *self.start(),
        ]

    def found(self) -> str:
        gpus = values.plural(len(self.host["gpus"]["gpus"]), "GPU")
        if self.status == "ok":
            return f"Driver {self.version} runs {gpus}; " + ("it is held" if self.managed else "it is kept as it is")
        if self.chosen:
            return f"Driver {self.branch} with {self.chosen.modules} modules, from the source {self.chosen.source}"
        return f"Driver {self.version} is installed, and runs no GPU" if self.version else "No NVIDIA driver runs"

    def notes(self) -> list[str]:
        host, notes = self.host, []
        if self.version and self.asked.branch not in (None, self.branch):
            notes.append(f"{ROLE}_branch is {self.asked.branch}, but an installed driver is never replaced")
        if self.status == "ok" and not self.managed and fabric.lacking(self.version, host):
            notes.append(f"This host has an NVSwitch and no fabric manager {self.version}; {ALLOW} installs it")
        if host["container"] and self.asked.install:
            notes.append("In a container the driver is the host's, so none is installed")
        return notes


def plan(variables: Mapping[str, Any], host: Host, systems: Mapping[str, Any], done: Sequence[str]) -> dict[str, Any]:
    gpus = host["gpus"]
    curable = ("no_driver", "version_mismatch") if not host["container"] else ()
    if gpus["problem"] and gpus["status"] not in curable:
        raise Refusal(gpus["problem"])
    planner = Planner(variables, host, steps.for_system(systems, host))
    secure_boot = [modules.SECURE_BOOT] if host["secure_boot"] and planner.status == "no_driver" else []
    if planner.status == "no_driver" and not planner.managed:
        cause = diagnosis.cause_and_fix(gpus["status"], gpus["problem"])[0]
        raise Refusal(" ".join([f"{cause} Set {ALLOW} to let this run install a driver.", *secure_boot]))
    scheduled = steps.schedule(planner.foreseen(), done)
    return {
        **scheduled,
        "changes": [*scheduled["changes"], *secure_boot],
        "driver_coming": planner.status in curable,
        "toolkit_coming": bool(planner.asked.toolkit and not host["toolkit"]),
        "found": [planner.found()],
        "notes": planner.notes(),
        "proof": {
            "gpus": len(gpus["gpus"]),
            "fingerprint": managed.digest([host["boot"], planner.version, [gpu["uuid"] for gpu in gpus["gpus"]]]),
            "force": values.flag("gpunode_force_proof", variables.get("force_proof")),
        },
    }
