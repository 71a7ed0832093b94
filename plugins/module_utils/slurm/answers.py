"""What Slurm says about its nodes and its queue."""

from __future__ import annotations

import functools
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple, TypedDict

from .. import values
from . import paths, syntax

REQUEST_FIELDS = (
    *("NumNodes", "NumCPUs", "NumTasks", "TimeLimit", "Feature", "OverSubscribe", "mem-per-tres"),
    *("tres-alloc", "tres-per-job", "tres-per-node", "tres-per-task"),
)
JOB_FIELDS = (
    *("JobID", "JobArrayID", "UserName", "Name", "Partition", "State", "Reason", "NodeList", "ReqNodes", "StartTime"),
    *("TimeLeft", "PriorityLong", "Comment", "BatchHost", "BatchFlag", "Requeue", "WorkDir", "Command"),
    *("QOS", "EligibleTime", "Dependency", *REQUEST_FIELDS),
)


def is_placeholder(user: str, name: str) -> bool:
    return (user, name) == ("root", paths.PLACEHOLDER_JOB)


def is_own_job(user: str, name: str, seconds: float) -> bool:
    """Whether this is a placeholder or a test job. Anyone can give a job their names, and test jobs run as any user.

    So only root has placeholders, and a long job is never a test job.
    """
    return seconds < paths.TEST_JOB_SECONDS if name == paths.TEST_JOB else is_placeholder(user, name)


class Maintenance(TypedDict):
    name: str
    start: int
    end: int
    nodes: str


class NodeState(NamedTuple):
    name: str
    words: tuple[str, ...] = ()  # the state followed by its flags, such as IDLE and DRAIN
    last_reason: str = ""  # without accounting, Slurm 24.11 keeps the reason of a drain that has ended
    cpus: int = 0
    memory_mib: int = 0
    gres: str = ""
    partitions: tuple[str, ...] = ()
    extra: str = ""
    free_cores: int = 0
    free_memory_mib: int = 0
    has_registered: bool = False  # since slurmctld started
    threads: int = 1  # of each core
    held_cpus: int = 0
    held_memory_mib: int = 0
    held_gres: str = ""
    load: float = 0
    features: tuple[str, ...] = ()

    def has(self, *words: str) -> bool:
        return not set(self.words).isdisjoint(words)

    @property
    def state(self) -> str:
        return "+".join(self.words)

    @property
    def takes_jobs(self) -> bool:
        is_blocked = self.has("DRAIN", "FAIL", "NOT_RESPONDING", "INVALID_REG")
        return self.has("IDLE", "MIXED", "ALLOCATED", "COMPLETING") and not (is_blocked or self.has("DOWN"))

    @property
    def reason(self) -> str:
        """Why the node is out of service, or an empty string. Slurm may have appended this to an earlier reason."""
        is_closed = self.has("DRAIN", "DOWN", "FAIL", "INVALID_REG")
        return self.last_reason.replace(f"{paths.NO_REASON} : ", "", 1) if is_closed else ""

    @property
    def why_closed(self) -> str | None:
        return None if self.takes_jobs else ": ".join(filter(None, [self.state.lower(), self.reason]))


class Request(NamedTuple):
    """What a job asks for, on all of its nodes together."""

    node_count: int
    cpus: int
    memory_mib: int
    minutes: int | None
    gres: tuple[tuple[str, int], ...]  # by names such as gpu, gpu:h100 and shard
    features: str
    tasks: int = 1
    mib_per_gpu: int = 0  # 0 if the job asks for its memory in another way
    is_exclusive: bool = False


def element_ranges(label: str) -> list[range]:
    """Return the indexes in a label such as 9_[1-99:2%4], which stands for several elements of an array."""
    spans = re.findall(r"[\[,](\d+)(?:-(\d+))?(?::(\d+))?", label)
    return [range(int(low), int(high or low) + 1, int(step or 1)) for low, high, step in spans]


def element_count(label: str) -> int:
    return sum(map(len, element_ranges(label))) if "[" in label else 1


def memory_mib(tres: str) -> int:
    found = re.search(r"\bmem=([\d.]+)([MGT])", tres)
    return int(float(found[1]) * values.MIB_PER_UNIT[found[2].lower()]) if found else 0


def timestamp(cell: str) -> int:
    return int(cell) if cell.isdigit() else 0


# Most jobs of a long queue have the same values in these fields.
minutes = functools.lru_cache(maxsize=1024)(syntax.minutes)


@functools.lru_cache(maxsize=1024)
def node_names(host_list: str) -> tuple[str, ...]:
    return tuple(syntax.host_list(host_list))


class Job(NamedTuple):
    id: int
    label: str  # as squeue shows it, such as 9_1. Slurm applies the plain id of an array's last element to the array.
    user: str
    name: str
    partition: str
    state: str
    reason: str
    is_waiting: bool
    nodes: tuple[str, ...]  # the allocated nodes, or for a waiting job the nodes that it requires
    start: int
    minutes_left: int | None
    priority: int
    comment: str
    script_host: str | None  # None for an interactive job
    may_requeue: bool
    work_dir: str
    command: str
    qos: str
    eligible: int  # since when a waiting job may start; 0 if it is held or depends on another job
    dependency: str  # what is left of it, such as afterok:12(unfulfilled)
    request: Request

    @property
    def gpus(self) -> int:
        return dict(self.request.gres).get("gpu", 0)

    @property
    def shards(self) -> int:
        return dict(self.request.gres).get("shard", 0)

    @property
    def elements(self) -> int:
        """The number of jobs that this stands for. The waiting elements of an array are listed as one."""
        return element_count(self.label)

    @property
    def is_placeholder(self) -> bool:
        return is_placeholder(self.user, self.name)

    @property
    def is_gpu_job(self) -> bool:
        """Whether this is a user's job that requests GPUs or shards."""
        return bool(self.gpus or self.shards) and not self.is_placeholder

    @property
    def run(self) -> tuple[int, int]:
        """Identify one run of the job. The id alone is not enough, because a requeued job keeps it."""
        return self.id, self.start


def node(shown: str) -> NodeState:
    """Parse one record of `scontrol show node`."""

    def field(name: str, pattern: str = r"(\S*)") -> str:
        found = re.search(rf"(?:^| ){name}={pattern}", shown, re.MULTILINE)
        return found[1].replace("(null)", "") if found else ""

    def number(name: str) -> int:
        return int(field(name, r"(\d+)") or 0)

    return NodeState(
        name=field("NodeName"),
        # Before 22.05, a node that does not respond is marked with a star.
        words=tuple(field("State").replace("*", "+NOT_RESPONDING").split("+")),
        last_reason=field("Reason", r"(.*?)(?: \[\S+@[^]]*\])?$"),
        cpus=number("CPUTot"),
        memory_mib=number("RealMemory"),
        gres=field("Gres"),
        partitions=tuple(filter(None, field("Partitions").split(","))),
        extra=field("Extra", "(.*)"),
        free_cores=((number("CPUEfctv") or number("CPUTot")) - number("CPUAlloc")) // (number("ThreadsPerCore") or 1),
        free_memory_mib=number("RealMemory") - number("MemSpecLimit") - number("AllocMem"),
        has_registered=field("SlurmdStartTime") not in ("", "None"),
        threads=number("ThreadsPerCore") or 1,
        held_cpus=number("CPUAlloc"),
        held_memory_mib=number("AllocMem"),
        held_gres=field("GresUsed"),
        load=float(field("CPULoad", r"([\d.]+)") or 0),
        features=tuple(field("ActiveFeatures").split(",")),
    )


@functools.lru_cache(maxsize=1024)
def request(*cells: str) -> Request:
    """Parse the REQUEST_FIELDS, which are the same for most jobs of a long queue."""
    row = dict(zip(REQUEST_FIELDS, cells))
    node_count, cpus, tasks = (int(re.sub(r"\D.*", "", row[key]) or 1) for key in ("NumNodes", "NumCPUs", "NumTasks"))
    gres: Counter[str] = Counter()
    for field, times in (("tres-per-job", 1), ("tres-per-node", node_count), ("tres-per-task", max(tasks, 1))):
        gres |= Counter({name: count * times for name, count in syntax.gres_counts(row[field]).items()})
    return Request(
        node_count=node_count,
        cpus=cpus,
        memory_mib=memory_mib(row["tres-alloc"]),
        minutes=syntax.minutes(row["TimeLimit"]),
        gres=tuple(gres.items()),
        features=row["Feature"].replace("(null)", ""),
        tasks=max(tasks, 1),
        mib_per_gpu=syntax.gres_counts(row["mem-per-tres"])["gpu"],
        is_exclusive=row["OverSubscribe"] == "NO",
    )


def job(cells: Sequence[str]) -> Job:
    """Parse the JOB_FIELDS of one job. Naming the arguments would make this twice as slow."""
    number, label, user, name, partition, state, reason, nodes, required_nodes, start = cells[:10]
    left, priority, comment, script_host, batch, requeue, work_dir, command, qos, eligible, dependency = cells[10:21]
    return Job(
        int(number),
        label,
        user,
        name,
        partition,
        state,
        reason,
        not nodes,
        node_names(nodes or required_nodes),
        timestamp(start),
        minutes(left),
        int(priority),
        comment,
        None if batch == "0" else script_host,
        batch != "0" and requeue != "0",
        work_dir,
        command,
        qos,
        timestamp(eligible),
        "" if dependency == "(null)" else dependency,
        request(*cells[21:]),
    )
