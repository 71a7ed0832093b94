"""Plan the role gpu_monitor: the sampler's settings, its unit, and whether it runs."""

from __future__ import annotations

import re
from collections.abc import Mapping

from ..module_utils import values
from ..module_utils.app.interface import Settings, settings
from ..module_utils.facts.model import HostFacts
from ..module_utils.slurm.paths import COMMAND
from ..module_utils.summary import Summary
from ..module_utils.system import managed
from ..module_utils.system.model import SystemChanges
from ..module_utils.text import duration
from . import shipped, templates

ROLE = "gpu_monitor"
SECONDS_PER_UNIT = {"s": 1, "m": 60, "h": 3600, "d": 86400}
TIME = re.compile(r"([1-9]\d{0,5}) ?(s|sec|seconds?|m|min|minutes?|h|hours?|d|days?)")
MAX_INTERVAL = 300


class MonitorPlan(SystemChanges):
    changes: list[str]
    start: bool
    stop: bool
    summary: Summary | None  # None where no sampler runs


def seconds(name: str, given: object) -> int:
    """Convert a duration such as 30m to seconds, or return 0 if it is unset. A number without a unit is refused."""
    found = TIME.fullmatch(values.trimmed(given).lower())
    if not (found or values.unset(given)):
        raise values.refuse(f"{ROLE}_{name}", given, "give a time with its unit, such as 30m, 2h or 1d.")
    return int(found[1]) * SECONDS_PER_UNIT[found[2][0]] if found else 0


def read(given: Mapping[str, object]) -> Settings:
    interval = values.count(f"{ROLE}_interval", given["interval"], 1)
    if interval > MAX_INTERVAL:
        raise values.refuse(f"{ROLE}_interval", given["interval"], f"give at most {MAX_INTERVAL} seconds.")
    warn, cancel = (seconds(name, given[name]) for name in ("idle_warn_after", "idle_cancel_after"))
    if 0 < cancel <= warn:
        fix = f"the warning must come first. Give more than {ROLE}_idle_warn_after ({given['idle_warn_after']})."
        raise values.refuse(f"{ROLE}_idle_cancel_after", given["idle_cancel_after"], fix)
    return Settings(
        interval=interval,
        retention_days=values.count(f"{ROLE}_retention_days", given["retention_days"], 1),
        metrics_folder=values.optional_path(f"{ROLE}_metrics_dir", given["metrics_dir"]) or "",
        idle_warn_seconds=warn or (cancel + 1) // 2,
        idle_cancel_seconds=cancel,
        idle_exempt_users=values.user_names(f"{ROLE}_idle_exempt_users", given["idle_exempt_users"]),
    )


def describe(chosen: Settings, notes: list[str]) -> Summary:
    interval, kept = duration(chosen.interval), values.plural(chosen.retention_days, "day")
    found = [f"The GPUs are measured every {interval}, and their use is kept for {kept}"]
    if chosen.idle_warn_seconds:
        cancel = f", and cancelled after {duration(chosen.idle_cancel_seconds)}" if chosen.idle_cancel_seconds else ""
        found.append(f"A job with idle GPUs is warned after {duration(chosen.idle_warn_seconds)}{cancel}")
    return Summary(found=found, notes=notes, next=["Next: gpunode status"])


def plan(
    variables: Mapping[str, object], facts: HostFacts, remove: bool = False, names_retention: bool = True
) -> MonitorPlan:
    """Plan the role. With `remove`, the variables are ignored.

    `names_retention` says whether the inventory or the command line sets the retention, even to its default.
    """
    host, given = facts["gpu_monitor"], shipped.short_defaults(ROLE) if remove else variables
    chosen, enabled = read(given), values.optional_flag(f"{ROLE}_enabled", given["enabled"])
    before = re.search(
        r"^retention_days = (\d+)", host["files"].get(settings.FILE, {"content": ""})["content"], re.MULTILINE
    )
    is_forgotten = not names_retention and chosen.retention_days == shipped.short_defaults(ROLE)["retention_days"]
    notes = []
    if is_forgotten and before and int(before[1]) > chosen.retention_days:
        chosen = chosen._replace(retention_days=int(before[1]))
        notes.append(f"An earlier run set {ROLE}_retention_days={before[1]}. That stays until you set another value.")
    runs = not remove and (facts["gpus"]["status"] != "no_gpu" if enabled is None else enabled)
    wanted = {settings.FILE: templates.render(ROLE, "monitor.ini", settings=chosen)} if runs else {}
    if runs and host["systemd"]:
        wanted[settings.UNIT] = templates.render(ROLE, "gpunode-sampler.service", command=COMMAND)
    pending = managed.plan_files(wanted, host["files"], host["folders"])
    start = runs and bool(pending["files"] or not host["is_current"])
    stop = not runs and bool(pending["obsolete"] or host["is_active"])
    changes = managed.announce(pending)
    if start:
        changes.append("Start or restart the sampler")
    if stop and host["is_active"]:
        changes.append("Stop the sampler")
    return {
        **pending,
        "changes": changes,
        "start": start,
        "stop": stop,
        "summary": describe(chosen, notes) if runs else None,
    }
