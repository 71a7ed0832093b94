"""Combine the health checks of all hosts into one report, and mark the hosts that differ from the majority."""

from __future__ import annotations

import statistics
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ...module_utils.report import findings
from ...module_utils.report.findings import Finding
from .. import shipped
from ..results import error_text
from . import checks, rules

FORMAT = 1
# A host is marked as slow below this share of the median bandwidth of the hosts with the same GPUs.
SLOWER = 0.8
UNEXAMINED: dict[str, Any] = {"system": None, "hardware": None, "bandwidth": [], "use": None}


def overall_status(parts: Iterable[Mapping[str, object]]) -> str:
    """The status of a host, given its findings, or of the report, given its hosts."""
    return findings.FAILED if any(part["status"] == findings.FAILED for part in parts) else findings.PASSED


def counted(names: Iterable[str]) -> str:
    return ", ".join(f"{count} x {name}" for name, count in sorted(Counter(names).items())) or "none"


def traits(host: Mapping[str, Any]) -> dict[str, str]:
    """The properties that are compared between hosts, by their label in the report."""
    system, hardware = host["system"], host["hardware"]
    if not hardware:
        return {}
    topology, ports = hardware["topology"], [port for each in hardware["adapters"] for port in each["ports"]]
    return {
        "GPUs": counted(gpu["name"] or "unknown" for gpu in hardware["gpus"]),
        "Driver": system["driver"] or "none",
        "Sockets, cores, threads": "{sockets} x {cores_per_socket} x {threads_per_core}".format(**topology),
        "Memory": f"{round((topology['memory_mib'] or 0) / 1024)} GiB",
        "Active RDMA ports": counted(f"{port['rate_gbps']} Gbit/s" for port in ports if port["state"] == "active"),
        "RDMA stack": system["rdma_stack"] or "none",
        "Slurm": system["slurm"] or "none",
        "System": system["system"] or "unknown",
        "Kernel": system["kernel"],
    }


def differences(hosts: Sequence[Mapping[str, Any]]) -> list[list[str]]:
    """For each host, how it differs from the majority. A property with no single most common value is skipped."""
    described = [traits(host) for host in hosts]
    found: list[list[str]] = [[] for _host in hosts]
    for key in next(filter(None, described), {}):
        (usual, most), *others = Counter(each[key] for each in described if each).most_common()
        for own, each in zip(found, described):
            if each and each[key] != usual and others[0][1] < most:
                own.append(f"{key}: {each[key]}, where most have {usual}")
    speeds = [min((rate["gb_per_s"] for rate in host["bandwidth"]), default=0) for host in hosts]
    kinds: dict[str, list[float]] = {}
    for each, speed in zip(described, speeds):
        kinds.setdefault(each.get("GPUs", ""), []).extend([speed] if speed else [])
    medians = {kind: statistics.median(known) for kind, known in kinds.items() if known}
    for own, each, speed in zip(found, described, speeds):
        if speed and speed < SLOWER * medians[each["GPUs"]]:
            own.append(
                f"Its slowest copy: {speed} GB/s, where hosts with the same GPUs reach {medians[each['GPUs']]:.1f}"
            )
    return found


def of_role(role: str, result: Mapping[str, Any]) -> list[Finding]:
    """`result` is the role's list of checks, or that of a plain task such as an assertion."""
    described = shipped.role_checks()[role]
    if "checks" in result:
        return findings.of_results(described["check"], result["checks"])
    if result.get("failed", True):
        return findings.of_message(described["check"], error_text(result), described["fix"])
    return findings.passed(described["check"], str(result.get("msg") or "The role's check has passed"))


def of_host(name: str, outcome: Mapping[str, Any]) -> dict[str, Any]:
    """One host's entry in the report.

    `outcome` has the module's `result`, the results of the `roles` that ran their own checks, and the `required`
    checks. It is empty if the host dropped out of the play.
    """
    result = outcome.get("result", {})
    if "inspection" in result:
        by_roles = [each for role, said in outcome["roles"].items() for each in of_role(role, said)]
        inspection = result["inspection"]
        found = checks.with_required([*inspection["findings"], *by_roles], outcome["required"])
    else:
        cause = (
            "\n".join(filter(None, [result.get("msg"), result.get("module_stderr")]))
            or "The host dropped out of the run."
        )
        fix = (
            "Check that it is up, and that ssh reaches it with the inventory's address and user."
            if result.get("unreachable")
            else "This needs root and Python 3.8 or newer. Add --ask-become-pass if sudo wants a password."
        )
        inspection, found = UNEXAMINED, findings.of_message("host.examined", cause, fix)
    order = list(checks.CHECKS)
    found = [{**each, "title": checks.CHECKS[each["check"]]} for each in found]
    return {
        "name": name,
        "status": overall_status(found),
        **inspection,
        "findings": sorted(found, key=lambda each: order.index(each["check"])),
    }


def with_rules(host: Mapping[str, Any], outcome: Mapping[str, Any]) -> dict[str, Any]:
    """Add the findings of host_report_rules. They are skipped for a host that could not be examined."""
    found = [*host["findings"], *rules.apply(outcome.get("rules", []) if host["hardware"] else [], host)]
    return {**host, "status": overall_status(found), "findings": found}


def assemble(outcomes: Mapping[str, Mapping[str, Any]], created: str) -> dict[str, Any]:
    hosts = [of_host(name, outcome) for name, outcome in outcomes.items()]
    hosts = [with_rules({**host, "odd": odd}, outcomes[host["name"]]) for host, odd in zip(hosts, differences(hosts))]
    return {
        "format": FORMAT,
        "created": created,
        "status": overall_status(hosts),
        "hosts": hosts,
    }
