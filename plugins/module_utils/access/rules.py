"""Observe, load and check the systemd device rules that deny login sessions access to the GPUs."""

from __future__ import annotations

import contextlib
import errno
import glob
import grp
import os
import pwd
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from .. import checks, values
from ..checks import CheckResult
from ..errors import Fault
from ..slurm import record
from ..system import files, host, login_scope, process, records
from .model import AccessFacts

RECORD = "proof-access"
# systemd reads drop-ins in the order of their names, so this one overrides the rule for all users.
EXEMPTION = "20-gpunode-exempt.conf"
DESKTOP_DROP_IN = "30-gpunode-desktop.conf"
DESKTOP_SCRIPT = "/etc/gpunode/exempt-desktops.sh"
DESKTOP_UNIT = "/etc/systemd/system/gpunode-desktops.service"
SESSION_DROP_IN = login_scope.drop_in("session-.scope", DESKTOP_DROP_IN)
# Members of these groups can ask a root daemon to start a process outside their login session.
PRIVILEGED_GROUPS = ("docker", "lxd", "incus-admin", "libvirt")
# The slice of a user id that no account has.
TEST_SLICE = "user-65533.slice"
# The error comes back in the exit status: its wording differs between systems, and SELinux may deny a unit our pipes.
# The offset tells it from a failure of systemd-run or Python.
ERRNO_OFFSET = 100
OPEN = f"""import os, sys
try:
    os.open(sys.argv[1], os.O_RDONLY)
except OSError as error:
    sys.exit({ERRNO_OFFSET} + error.errno)
"""


def exemption(user_id: object) -> str:
    return login_scope.drop_in(f"user-{user_id}.slice", EXEMPTION)


def is_on() -> bool:
    return os.path.exists(login_scope.drop_in(login_scope.UNITS[0]))


def bypasses() -> Iterator[str]:
    """Describe the ways in which users can still reach the GPUs outside Slurm."""
    for name in PRIVILEGED_GROUPS:
        with contextlib.suppress(KeyError):
            members = grp.getgrnam(name).gr_mem
            if members:
                yield f"The members of the group {name} can still reach every GPU: {', '.join(members)}."
    sshd = process.run(["sshd", "-T"])
    pam = "\n".join(map(files.read_stripped, glob.glob("/etc/pam.d/*")))
    if "usepam no" in sshd.stdout or not re.search(r"^[^#\n]*pam_systemd\.so", pam, re.MULTILINE):
        yield "SSH logins can still reach every GPU, because they do not pass through pam_systemd."


def user_ids(names: object) -> Iterator[tuple[str, int]]:
    for name in map(values.trimmed, values.word_list("gpu_access_exempt_users", names)):
        with contextlib.suppress(KeyError, ValueError):
            yield name, pwd.getpwnam(name).pw_uid


def gather(exempt_users: object) -> AccessFacts:
    exempt = dict(user_ids(exempt_users))
    # Files are removed in this order. The rules go before the exemptions, so that no exempt user loses access.
    paths = [
        *map(login_scope.drop_in, login_scope.UNITS),
        SESSION_DROP_IN,
        DESKTOP_UNIT,
        DESKTOP_SCRIPT,
        *glob.glob(exemption("*")),
    ]
    return AccessFacts(
        can_restrict=host.has_systemd() and bool(host.cgroup_version()),
        files=files.observe_files(paths),
        folders=files.observe_folders(map(os.path.dirname, [*paths, *map(exemption, exempt.values())])),
        user_ids=exempt,
        left_out=record.stored()["left_out"],
        bypasses=list(bypasses()) if is_on() else [],
        checked=records.load(RECORD).get("fingerprint"),
    )


def open_as_login(device: str) -> int:
    """Return the errno with which opening the device fails in a user's slice, or 0."""
    unit = ["systemd-run", "--quiet", "--wait", "--collect", f"--slice={TEST_SLICE}"]
    status = process.run([*unit, sys.executable, "-I", "-S", "-c", OPEN, device]).status
    return max(0, (status or 0) - ERRNO_OFFSET)


def check() -> list[CheckResult]:
    """Try to open the GPUs from a user slice, because systemd does not fail when it cannot load a device filter."""
    devices = sorted({device["gpu_file"] for device in record.stored()["devices"]})
    if not devices:
        return [checks.not_provable("that a login cannot open a GPU, because Slurm schedules none here", retry=True)]
    errors = {device: open_as_login(device) for device in ("/dev/ptmx", *devices)}
    refused = [device for device, error in errors.items() if error == errno.EPERM]
    if refused != devices:
        raise Fault(
            f"A login should be refused {', '.join(devices)}, and was refused {', '.join(refused) or 'nothing'}.",
            "Look for BPF and cgroup errors in: journalctl --boot _PID=1",
        )
    return [checks.passed(f"access to {values.plural(len(devices), 'GPU')} is denied outside jobs, and terminals work")]


def reload_rules() -> None:
    """Reload systemd, and make it apply the drop-ins to the units that are running.

    After a reload, systemd 257 leaves a running unit's device filter as it is until another unit starts in the same
    slice. So a unit that does nothing is started beside the users' slices, and another beside cron and at.
    """
    process.run(["systemctl", "daemon-reload"], 240)
    for parent in ("user.slice", "system.slice"):
        process.run(["systemd-run", "--quiet", "--wait", "--collect", f"--slice={parent}", "true"])


def clear_filters() -> None:
    """Remove the device filters from running units.

    systemd keeps a running unit's filter after its rule is deleted, so a temporary rule that allows every device is
    loaded first.
    """
    for path in Path("/run/systemd/system").glob(f"user-*.slice.d/{DESKTOP_DROP_IN}"):
        path.unlink()
    paths = {unit: Path(f"/run/systemd/system/{unit}.d/{login_scope.DROP_IN}") for unit in login_scope.UNITS}
    for unit, path in paths.items():
        path.parent.mkdir(exist_ok=True)
        path.write_text(
            f"[{login_scope.section(unit)}]\nDeviceAllow=char-* rwm\nDeviceAllow=block-* rwm\n", encoding="ascii"
        )
    reload_rules()
    for path in paths.values():
        path.unlink()


def load(fingerprint: str) -> dict[str, object]:
    """Make systemd apply the drop-ins, also to running units. `fingerprint` is empty if the rules were removed."""
    records.save(RECORD, fingerprint="unchecked")
    if fingerprint:
        process.run([DESKTOP_SCRIPT])
    else:
        clear_filters()
    reload_rules()
    results = check() if fingerprint else []
    if not fingerprint:
        records.forget(RECORD)
    elif not results[0]["retry"]:
        records.save(RECORD, fingerprint=fingerprint)
    return {
        "changed": not (results and results[0]["retry"]),
        "checks": results,
        "notes": list(bypasses()) if fingerprint else [],
    }
