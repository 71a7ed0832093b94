"""Plan the order of the queue, and for how long later jobs may pass the first waiting job.

Slurm has two schedulers. The main one stops at the first job that has waited for bf_min_age_reserve and does not fit.
Backfill goes on past that job, and keeps resources for it only if the time limits tell when the job can start. So where
jobs may run without a time limit, backfill looks at the first job only.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from ...module_utils import text, values, versions
from ...module_utils.slurm import config, paths, syntax
from ...module_utils.slurm.model import Line, SlurmFacts
from ...module_utils.slurm.paths import ROLE
from ...module_utils.slurm.syntax import Keys
from .model import Settings

FEW_NODES = 16
# Slurm's largest value for bf_window and for bf_min_age_reserve.
MAX_MINUTES = 30 * 1440
# Each weight decides before the smaller ones. Age only orders the jobs of users with the same share.
AGE_WEIGHT, SHARE_WEIGHT, BOOST_WEIGHT, PARTITION_WEIGHT = 1000, 100_000, 1_000_000, 10_000_000


def read_bound(given: object) -> int | None:
    """Return the seconds of overtake_for, or None if there is no bound."""
    name, short = f"{ROLE}_overtake_for", re.fullmatch(r"0|(\d{1,6}) ?s", values.trimmed(given).lower())
    if short:
        return int(short[1] or 0)
    minutes = syntax.minutes(syntax.duration(name, given) or "")
    if (minutes or 0) > MAX_MINUTES:
        raise values.refuse(name, given, "give at most 30d, or unlimited.")
    return None if minutes is None else 60 * minutes


def longest_job(partition_lines: Sequence[Line]) -> int | None:
    """Return the longest time limit in minutes, or None if backfill cannot see the end of every job."""
    lasting = (
        keys
        for keys in config.entities(partition_lines, "partitionname").values()
        if keys.get("preemptmode", "").upper() != "REQUEUE"
    )
    longest = max((syntax.minutes(keys.get("maxtime", "")) or MAX_MINUTES for keys in lasting), default=MAX_MINUTES)
    return longest if longest < MAX_MINUTES else None


def needs_backfill(host: SlurmFacts, accounts: bool) -> bool:
    """Without accounting, the main scheduler of these releases may take every job's account for invalid."""
    return not accounts and versions.within(host["version"], ">=23.2,<24.11")


def parameters(settings: Settings, nodes: int, longest: int | None, is_bounded: bool, cpu_jobs_pass: bool) -> Keys:
    seconds, words, why = settings["overtake_seconds"], [], []
    if nodes <= FEW_NODES:
        words += ["batch_sched_delay=0", "bf_interval=1", "sched_interval=1"]
        why.append("Few nodes are cheap to schedule, so a job need not wait for the next round.")
    if is_bounded and seconds is not None:
        words.append(f"bf_min_age_reserve={seconds}")
        words += [] if longest else [paths.FIRST_JOB_ONLY, "bf_node_space_size=2"]
        why.append(f"Later jobs may pass the first waiting job for {text.duration(seconds)}.")
    if longest:
        words.append(f"bf_window={min(max(2 * longest, 1440), MAX_MINUTES)}")
    if cpu_jobs_pass:
        words.append(f"bf_min_prio_reserve={PARTITION_WEIGHT}")
    keys = Keys()
    keys.set("SchedulerParameters", ",".join(words) or None, " ".join(why))
    return keys


def priorities(accounts: bool, cpu_jobs_pass: bool) -> Keys:
    keys = Keys()
    if accounts or cpu_jobs_pass:
        keys.set("PriorityType", "priority/multifactor")
        keys.set("PriorityWeightAge", AGE_WEIGHT)
    if accounts:
        keys.set("PriorityWeightFairshare", SHARE_WEIGHT, "Jobs of users who have recently used less start first.")
        keys.set("PriorityWeightAssoc", BOOST_WEIGHT, "For the users of gpunode boost.")
        keys.set("PriorityCalcPeriod", 1)
    if cpu_jobs_pass:
        keys.set("PriorityWeightPartition", PARTITION_WEIGHT, "Backfill reserves nothing for CPU-only jobs.")
        keys.set("PriorityFlags", "NO_NORMAL_PART")
    return keys


def sets_own_order(settings: Settings) -> bool:
    own = {"schedulerparameters", "prioritytype", "priorityflags", "priorityweightpartition"}
    return not own.isdisjoint(map(str.lower, settings["config"]))


def notes(settings: Settings, conf: Line, is_bounded: bool) -> list[str]:
    if settings["overtake_seconds"] is None or "bf_min_age_reserve" in conf.get("schedulerparameters", "").lower():
        return []
    cause = f"{ROLE}_config sets SchedulerParameters"
    if not is_bounded:
        cause = f"this release of Slurm needs {ROLE}_accounting=true or a {ROLE}_max_time to prevent that"
    return [f"Small jobs can keep a large job waiting without end, because {cause}."]
