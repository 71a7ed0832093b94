"""The one client for Slurm: every question to its daemons, and every request, goes through it."""

from __future__ import annotations

import functools
import os
import re
import time
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from ..errors import Refusal
from ..system import files, network, process
from . import answers, config, paths, syntax
from .answers import Job, Maintenance, NodeState
from .install import Install
from .model import Line

# Slurm's commands give up on a silent daemon after ten seconds.
SECONDS = 15
Answer = TypeVar("Answer")
ACTIVE = "PENDING,CONFIGURING,RUNNING,SUSPENDED,STOPPED"
NO_CREDENTIAL = re.compile(r"Munge encode failed|munge\.socket")
NO_ANSWER = re.compile(
    r"Unable to contact|timed out|Connection refused|connect failure|connection failure|Zero Bytes| is DOWN"
    r"|authentication error|persistent connection|Problem talking to the database"
)


class SlurmError(Refusal):
    """Slurm has rejected a request. `output` has its own words."""

    def __init__(self, message: str, output: str) -> None:
        super().__init__(message)
        self.output = output


class DaemonError(SlurmError):
    """A daemon does not answer."""

    def __init__(self, daemon: str, output: str = "") -> None:
        super().__init__(f"{daemon} does not answer. The admin can start it, or run site.yml.", output)
        self.daemon = daemon


def munged_died(settings: Line) -> bool:
    """A killed munged leaves its socket behind, and each of Slurm's commands then retries for most of a minute."""
    named = re.search(r"(?:^|,)(?:socket=)?(/[^,]+)", settings.get("authinfo", ""))
    path = named[1] if named else paths.MUNGE_SOCKET
    is_used = settings.get("authtype", "auth/munge") == "auth/munge" and os.path.exists(path)
    # munged logs each connection that sends nothing, so the kernel's list of sockets is tried first.
    is_listed = re.search(rf" {re.escape(path)}$", files.read_stripped("/proc/net/unix"), re.MULTILINE)
    return is_used and not is_listed and not network.accepts(path)


def new_separator() -> str:
    """A job's name may hold any character, so the separator of fields is random."""
    return f"|{os.urandom(6).hex()}"


def split_rows(text: str, separator: str, width: int) -> Iterator[Sequence[str]]:
    return zip(*[iter(text.split(separator))] * width)


def unless_down(question: Callable[..., Answer], *arguments: object) -> Answer | None:
    """Return Slurm's answer, or None if there is none. This is for a caller that waits for a daemon."""
    try:
        return question(*arguments)
    except SlurmError:
        return None


class Slurm(Install):
    @functools.cached_property
    def first_settings(self) -> Line:
        return self.config().settings

    def ask(
        self,
        program: str,
        *words: str,
        daemon: str = "slurmctld",
        seconds: float = SECONDS,
        user: str | None = None,
        node: str = "",
    ) -> str:
        """Return the output of one of Slurm's commands. `daemon` is the one that the command talks to."""
        if munged_died(self.first_settings):
            raise DaemonError("munged")
        done = self.execute(program, *words, seconds=seconds, user=user, node=node)
        if done.ok:
            return done.stdout
        if NO_CREDENTIAL.search(done.stderr):
            raise DaemonError("munged", done.text)
        if done.status is None or NO_ANSWER.search(done.text):
            raise DaemonError(daemon, done.text)
        raise SlurmError(f"{daemon} has rejected a request from {program}: {done.text}", done.text)

    def tell(self, program: str, *words: str) -> bool:
        """Make a request that may have become pointless, and return whether slurmctld has accepted it."""
        try:
            self.ask(program, *words)
        except DaemonError:
            raise
        except SlurmError:
            return False
        return True

    def controller_runs_here(self) -> bool:
        """Whether this host's slurmctld can be asked. This takes no time, unlike a question that gets no answer."""
        settings = self.config().settings
        listens = bool(network.listeners(config.port(settings, "slurmctld")))
        return "slurmctld" in self.daemons() and self.installed and listens and not munged_died(settings)

    def ping(self, daemon: str, node: str) -> str:
        words = ["show", "slurmd"] if daemon == "slurmd" else ["ping"]
        said = self.ask("scontrol", *words, daemon=daemon, node=node)
        if " is DOWN" in said:
            raise DaemonError(daemon, said.strip())
        return said

    def loaded_config(self) -> list[Line]:
        """Return the configuration that slurmctld has loaded, in the form of parsed slurm.conf lines."""
        shown = re.findall(r"^(\w+) += ([^\s(]+)", self.ask("scontrol", "show", "config"), re.MULTILINE)
        nodes = ({**keys, "features": keys.get("availablefeatures", "")} for keys in self.show("nodes"))
        return [*({key.lower(): value} for key, value in shown), *nodes, *self.show("partitions")]

    def show(self, kind: str, hidden_too: bool = True) -> list[Line]:
        """Return the keys of each of the partitions, the reservations or the nodes."""
        text = self.ask("scontrol", *["--all"] * hidden_too, "--oneliner", "show", kind).replace("(null)", "")
        pairs = (re.findall(r"(?:^| )(\w+)=(\S*)", line) for line in text.splitlines())
        return [{key.lower(): value for key, value in line} for line in pairs if line]

    def nodes(self, *names: str) -> list[NodeState]:
        """Return the named nodes, or all nodes."""
        shown = self.ask("scontrol", "--all", "--details", "show", "nodes", *filter(None, [",".join(names)]))
        return [answers.node(record) for record in re.split(r"\n(?=NodeName=)", shown) if "State=" in record]

    def node(self, name: str) -> NodeState:
        return next(iter(self.nodes(name)), NodeState(name))

    def partition_tiers(self, node: str) -> dict[str, int]:
        """The PriorityTier of each partition that has this node."""
        tiers = {keys["partitionname"]: int(keys["prioritytier"]) for keys in self.show("partitions")}
        return {name: tiers[name] for name in self.node(node).partitions if name in tiers}

    def update_node(self, name: str, **keys: str) -> None:
        self.ask("scontrol", "update", f"NodeName={name}", *map("=".join, keys.items()))

    def drain(self, name: str, reason: str) -> None:
        self.update_node(name, State="DRAIN", Reason=reason)

    def undrain(self, name: str) -> bool:
        """End a drain. Unlike `resume`, this leaves a node that is down as it is."""
        return self.tell("scontrol", "update", f"NodeName={name}", "State=UNDRAIN")

    def resume(self, name: str) -> bool:
        return self.tell("scontrol", "update", f"NodeName={name}", "State=RESUME")

    def queue_rows(self, fields: Sequence[str], states: str, *options: str) -> Iterator[Sequence[str]]:
        """Yield these fields of each job that slurmctld has. The first field begins with a line break."""
        separator = new_separator()
        layout = ",".join(f"{name}:{separator}" for name in fields)
        options = ("--all", "--noheader", "--sort=i", f"--states={states}", f"--Format={layout}", *options)
        return split_rows(self.ask("squeue", *options), separator, len(fields))

    def accounted_rows(self, fields: Sequence[str], *options: str) -> Iterator[Sequence[str]]:
        """Like `queue_rows`, for the accounting database."""
        separator = new_separator()
        layout = ("--parsable", f"--delimiter={separator}", f"--format={','.join(fields)}")
        return split_rows(self.ask("sacct", "--noheader", *layout, *options, daemon="slurmdbd"), separator, len(fields))

    def jobs(self, states: str = ACTIVE, *options: str) -> list[Job]:
        """Return the jobs in these states. The waiting elements of an array are one job."""
        return list(map(answers.job, self.queue_rows(answers.JOB_FIELDS, states, *options)))

    def users_jobs(self, states: str = ACTIVE) -> list[Job]:
        """Like `jobs`, but without the placeholders that keep a GPU offline."""
        return [job for job in self.jobs(states) if not job.is_placeholder]

    def room_in_queue(self) -> int:
        """How many more jobs fit below MaxJobCount. Beyond that, sbatch and srun keep trying for minutes."""
        limit = self.first_settings.get("maxjobcount", "")
        return (int(limit) if limit.isdigit() else 10000) - 1 - sum(job.elements for job in self.jobs("all"))

    def job(self, number: int) -> Job | None:
        """Return None if slurmctld has forgotten the job, which happens soon after its end with a short MinJobAge."""
        try:
            return next((job for job in self.jobs("all", f"--jobs={number}") if job.id == number), None)
        except SlurmError as error:
            if "Invalid job id" in error.output:
                return None
            raise

    def allocated_gres(self, job: Job, node: str) -> str:
        """Return the devices that a job has on a node, such as gpu:h100:2(IDX:0-1)."""
        # Slurm lists all elements of an array if it is given the array's id, and a job's name may imitate any line.
        shown = self.ask("scontrol", "--details", "show", "job", str(job.id)).replace(f"JobName={job.name}", "")
        record = f"\n{shown}".partition(f"\nJobId={job.id} ")[2].partition("MinCPUsNode=")[0]
        lines = re.findall(r"^ +Nodes=(\S+) .* GRES=(\S*)", record, re.MULTILINE)
        return next((gres for names, gres in lines if node in syntax.host_list(names)), "")

    def job_of_each_process(self, node: str) -> dict[int, int]:
        """This reads from the jobs' own slurmstepd. It fails if there is no job, and needs no other daemon."""
        shown = self.execute("scontrol", "listpids", seconds=SECONDS, node=node).stdout
        return {int(pid): int(job) for pid, job in re.findall(r"^(\d+) +(\d+) ", shown, re.MULTILINE)}

    def submit(self, *options: str, user: str | None = None) -> int:
        return int(self.ask("sbatch", "--parsable", *options, seconds=60, user=user).partition(";")[0])

    def srun(self, *words: str, seconds: float = 60, user: str | None = None) -> process.Outcome:
        return self.execute("srun", *words, seconds=seconds, user=user)

    def cancel(self, *words: object) -> bool:
        """Cancel jobs, which are given by their ids, their labels, or the filters of scancel."""
        return self.tell("scancel", *map(str, words))

    def requeue(self, job: Job) -> bool:
        """Slurm requeues the components of a heterogeneous job only together."""
        return self.tell("scontrol", "requeue", job.label.partition("+")[0])

    def release(self, name: object) -> bool:
        return self.tell("scontrol", "release", str(name))

    def update_job(self, name: object, **keys: str) -> bool:
        return self.tell("scontrol", "update", f"JobId={name}", *map("=".join, keys.items()))

    def notify(self, job: Job, message: str) -> bool:
        return self.tell("scontrol", "notify", str(job.id), message)

    def reservations(self, node: str) -> dict[str, bool]:
        """Whether each reservation that includes the node is in force now."""
        own = (keys for keys in self.show("reservations") if node in syntax.host_list(keys.get("nodes", "")))
        return {keys["reservationname"]: keys.get("state") == "ACTIVE" for keys in own}

    def maintenance(self, every_reservation: bool = False) -> list[Maintenance]:
        """Return the planned and the current maintenance, without the reservations that playbooks make for a moment."""
        found = (
            Maintenance(
                name=keys["reservationname"],
                start=int(keys["starttime"]),
                end=int(keys["endtime"]),
                nodes=keys["nodes"],
            )
            for keys in self.show("reservations")
            if every_reservation
            or ("MAINT" in keys.get("flags", "").split(",") and not keys["reservationname"].startswith("gpunode-"))
        )
        return sorted((each for each in found if each["end"] > time.time()), key=lambda each: each["start"])

    def reserve(self, name: str, minutes: int, nodes: str, users: str, start: int = 0) -> bool:
        """Reserve the nodes, from now on unless `start` is a timestamp.

        Only a MAINT reservation may overlap the site's own reservations.
        """
        keys = [f"ReservationName={name}", f"StartTime={f'uts{start}' if start else 'now'}", f"Duration={minutes}"]
        return self.tell(
            "scontrol", "create", "reservation", *keys, f"Nodes={nodes}", f"Users={users}", "Flags=MAINT,IGNORE_JOBS"
        )

    def end_reservation(self, name: str) -> bool:
        """Return False if a job still uses the reservation."""
        try:
            self.ask("scontrol", "delete", f"ReservationName={name}")
        except SlurmError as error:
            return "in use" not in error.output
        return True

    def accounting(self, *words: str, seconds: float = 300) -> list[str]:
        """Run sacctmgr, and return its rows. A change can take minutes on a large database."""
        options = ("--immediate", "--noheader", "--parsable2")
        return self.ask("sacctmgr", *options, *words, daemon="slurmdbd", seconds=seconds).split()

    @property
    def cluster_filter(self) -> str:
        return f"cluster={self.config().settings['clustername'].lower()}"

    def default_qos(self) -> dict[str, str]:
        """Return the default QOS of each registered user, which is an empty string if the user has none."""
        rows = self.accounting("list", "association", self.cluster_filter, "format=User,DefaultQOS", seconds=SECONDS)
        return {user: qos for user, _bar, qos in (row.partition("|") for row in rows) if user}

    def users_with_gpu_total(self) -> set[str]:
        rows = self.accounting("list", "association", self.cluster_filter, "format=User,GrpTRES", seconds=SECONDS)
        return {row.partition("|")[0] for row in rows if "gres/gpu=" in row}

    def update_user(self, user: str, *keys: str) -> None:
        try:
            self.accounting("modify", "user", "where", f"name={user}", self.cluster_filter, "set", *keys)
        except SlurmError as error:
            if "Nothing modified" not in error.output:
                raise

    def gpus_by_qos(self) -> dict[str, int]:
        """Return how many GPUs one user may hold in each QOS."""
        return {name: limit for name, (limit, _denies) in self.gpu_limits().items()}

    def gpu_limits(self) -> dict[str, tuple[int, bool]]:
        """Return each QOS's GPU limit, and whether a job over the limit is rejected (DenyOnLimit) or left waiting."""
        found = {}
        for row in self.accounting("list", "qos", "format=Name,MaxTRESPerUser,Flags", seconds=SECONDS):
            limit = re.search(r"gres/gpu=(\d+)", row)
            found[row.partition("|")[0]] = (int(limit[1]) if limit else paths.NO_LIMIT, "DenyOnLimit" in row)
        return found

    def accounted_names(self, number: int) -> list[str]:
        """Return the names under which the accounting database knows a job and its steps."""
        options = ("--noheader", "--allusers", "--parsable2", "--format=JobName", f"--jobs={number}")
        return self.ask("sacct", *options, daemon="slurmdbd").splitlines()
