"""Check RDMA: an unprivileged user writes through every active port, under the memlock limit that a login gets."""

from __future__ import annotations

import resource
from functools import partial

from .. import checks
from ..checks import CheckResult
from ..errors import Fault
from ..system import isolated, process
from . import observe, verbs
from .model import Port, RdmaCheck

USER = "nobody"
SECONDS = 120


def login_memlock() -> int:
    """The memlock limit that PAM gives a login, in bytes.

    The shell lowers its own limit first, so that a limit inherited from root is not mistaken for the one from PAM.
    """
    said = process.run(["sh", "-c", f"ulimit -S -l 64; runuser -u {USER} -- sh -c 'ulimit -l'"]).stdout.strip()
    return int(said) << 10 if said.isdigit() else resource.RLIM_INFINITY if said == "unlimited" else 0


def inactive(where: str, port: Port) -> CheckResult:
    if port["state"] == "init":
        fix = "Start one on the switch, or set ofed_subnet_manager=true on one host"
        return checks.not_provable(f"a transfer on {where}, because no subnet manager has set it up", fix, retry=True)
    fix = "Bring its interface up" if port["link_layer"] == "ethernet" else "Check its cable"
    reason = f"it is {port['state']} ({port['physical_state']})"
    return checks.not_provable(f"a transfer on {where}, because {reason}", f"{fix}, if it is meant to be used")


def ports() -> list[tuple[str, Port]]:
    return [
        (device["name"], port) for device in observe.devices() if not device["nvswitch"] for port in device["ports"]
    ]


def transfer(device: str, port: int) -> dict[str, object]:
    return verbs.transfer(device, port, verbs.HostMemory())


def transfers(in_container: bool) -> list[CheckResult]:
    results = [] if in_container else [checks.passed("a login may lock any amount of memory")]
    memlock = None if in_container else login_memlock()
    if memlock not in (None, resource.RLIM_INFINITY):
        raise Fault(
            f"A login may lock only {(memlock or 0) >> 10} KiB of memory, and RDMA programs need more.",
            "/etc/security/limits.d needs the line '* - memlock unlimited', as site.yml writes it, and no later one.",
        )
    for name, port in ports():
        where = f"{name} port {port['number']}"
        if port["state"] != "active":
            results.append(inactive(where, port))
            continue
        found = isolated.call(partial(transfer, name, port["number"]), USER, SECONDS, memlock)
        if "error" in found and not in_container:
            raise Fault(
                f"An RDMA transfer as {USER} failed on {where}: {found['error']}.",
                "Compare ibv_devinfo as root and as a user, and look for the adapter's lines in dmesg.",
            )
        if "error" in found:
            fix = "Start the container with --device /dev/infiniband --ulimit memlock=-1"
            results.append(checks.not_provable(f"a transfer on {where}: {found['error']}", fix, retry=True))
        elif "unable" in found:
            results.append(checks.not_provable(f"a transfer on {where}, because {found['unable']}", retry=True))
        else:
            evidence = f"the user {USER} wrote {found['mebibytes']} MiB by RDMA through {where}, and it arrived intact"
            # In a container, do not record the pass: the next container from this image may lack the devices.
            results.append({**checks.passed(evidence), "retry": in_container})
    return results


def check(wanted: RdmaCheck) -> list[CheckResult]:
    if not ports():
        return [checks.not_provable("a transfer, because there is no RDMA adapter", retry=True)]
    if wanted["subnet_manager"]:
        process.wait_until(lambda: all(port["state"] != "init" for _name, port in ports()), 60)
    return transfers(wanted["container"])
