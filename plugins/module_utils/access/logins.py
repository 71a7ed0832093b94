"""Load and check the limits that make logins give way to jobs."""

from __future__ import annotations

import os

from .. import checks
from ..checks import CheckResult
from ..errors import Fault
from ..slurm.paths import COMMAND
from ..system import files, host, login_scope, process, records, services
from . import rules

# systemd's own defaults for a user's slice have the number 10, and a site's drop-ins usually have higher ones.
DROP_IN = "11-gpunode-limits.conf"
LOGIND = f"/etc/systemd/logind.conf.d/{DROP_IN}"
UNIT = "/etc/systemd/system/gpunode-logins.service"
UNITS = ("user.slice", "user-0.slice", *login_scope.UNITS)
# Of the CPU time that both want, logins get this many parts, and jobs and the system get 100.
CPU_WEIGHT = 2
SERVICE = services.Service(
    name="gpunode-logins",
    command=["setsid", COMMAND, "logins"],
    pid_files=[],
    watch=[UNIT, LOGIND, *(login_scope.drop_in(unit, DROP_IN) for unit in UNITS)],
)
FIX = "Look for a drop-in that overrides it with: systemd-delta --type=extended. Then run site.yml."


def check_logout() -> CheckResult:
    manager = ["org.freedesktop.login1", "/org/freedesktop/login1", "org.freedesktop.login1.Manager"]
    answer = process.run(["busctl", "get-property", *manager, "RemoveIPC"])
    if not answer.ok:
        return checks.not_provable("what a logout removes, because systemd-logind does not answer")
    if "false" not in answer.stdout:
        raise Fault("A logout deletes the shared memory of that user's jobs, because RemoveIPC is on.", FIX)
    return checks.passed("a logout leaves the shared memory of jobs alone")


def check_cpu() -> CheckResult:
    weight = files.read_stripped("/sys/fs/cgroup/user.slice/cpu.weight")
    if not weight:
        return checks.not_provable("the logins' share of the CPUs, because user.slice has no cpu.weight")
    if int(weight) > 10:
        raise Fault(f"Logins take CPU time from jobs, because user.slice has the CPUWeight {weight}.", FIX)
    return checks.passed("logins give way to jobs on the CPUs")


def check_memory() -> CheckResult:
    """Start a process as a login would, and wait for the service to mark it."""
    if host.in_container():
        return checks.not_provable("who is killed when memory runs out, because a container's host decides that")
    wait = "for i in $(seq 100); do [ $(cat /proc/$$$$/oom_score_adj) -lt 300 ] || exit 0; sleep 0.1; done; exit 1"
    if not process.run(
        ["systemd-run", "--quiet", "--wait", "--collect", f"--slice={rules.TEST_SLICE}", "sh", "-c", wait]
    ).ok:
        raise Fault(
            "When memory runs out, a job may be killed instead of a login.",
            f"Run site.yml, and see: journalctl --unit {SERVICE.name}",
        )
    return checks.passed("when memory runs out, a login's process is killed before any job")


def check() -> list[CheckResult]:
    return [check_logout(), check_cpu(), check_memory()]


def load(is_on: bool) -> dict[str, object]:
    """Make systemd apply the drop-ins, or forget those that were removed, and start the service."""
    rules.reload_rules()
    process.run(["systemctl", "kill", "--kill-who=main", "--signal=HUP", "systemd-logind.service"])
    if not is_on:
        return {"changed": True, "checks": []}
    if not os.path.exists(COMMAND):
        raise Fault(
            f"The service is part of {COMMAND}, which is missing.", "Run site.yml, or the role gpunode_command."
        )
    services.start([SERVICE])
    return {"changed": True, "checks": check()}


def stop() -> dict[str, object]:
    records.forget(f"daemon-{SERVICE.name}")
    return {"changed": services.disable(SERVICE)}
