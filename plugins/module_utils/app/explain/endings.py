"""Say why a job has ended, and what to change. A cause is named only if Slurm or the job's log shows it."""

from __future__ import annotations

import contextlib
import os
import pwd
import re
import signal
from collections.abc import Sequence
from typing import NamedTuple

from ... import text
from ...slurm import config, paths, syntax
from ...slurm.config import Config
from ...slurm.details import Details
from ...system import kernel
from . import logs
from .logs import Tail

# Slurm reports its error "IO setup failed" as this signal.
NO_OUTPUT_FILE = 53
# How many of the log's last lines may name the cause: of a job that failed, and of one that ended with the code 0.
LINES_SEARCHED, LAST_LINES = 300, 10
SHUTDOWN_SECONDS = 900
# What a line of the log may show. The first pattern that matches counts.
SIGNS = {
    "gpu_fault": r"uncorrectable (ECC|NVLink) error|GPU has fallen off the bus|GPU is lost",
    "gpu_memory": r"CUDA(_ERROR_| error: | )out.of.memory|OutOfMemoryError: Out of memory alloc|cudaErrorMemoryAlloc"
    r"|OOM when allocating tensor.*GPU|RESOURCE_EXHAUSTED: Out of memory|CUBLAS_STATUS_ALLOC_FAILED",
    "memory": r"Detected \d+ oom.kill event|exceeded memory limit|Exceeded job memory limit",
    "disk_full": r"No space left on device|Disk quota exceeded",
    "no_gpu": r"No CUDA GPUs are available|no CUDA-capable device is detected",
    "missing_module": r"ModuleNotFoundError: No module named",
    "missing_program": r"execve\(\): .*No such file|: (command )?not found$|: line \d+: .*: No such file"
    r"|can't open file",
    "not_executable": r"execve\(\): .*Permission denied|: (line )?\d+: .*: Permission denied$",
    # torchrun ends with a ChildFailedError, which says nothing of the cause.
    "exception": r"^(\[rank\d+\]: )?(?![\w.]*ChildFailed)[\w.]+(Error|Exception)(: |$)",
}
# A shell goes on after these errors, so they are the cause only if the job has one of these exit codes.
EXIT_CODES = {"missing_program": (2, 127), "not_executable": (13, 126)}
CAUSES = {
    "gpu_fault": "A GPU had a hardware fault. Tell the admin, and submit the job again.",
    "gpu_memory": "The program ran out of GPU memory. Use a smaller batch, mixed precision or gradient checkpointing. "
    "A larger --mem does not help, because it sets only the main memory.",
    "disk_full": "The program could not write, because a disk or your quota is full. Check with: gpunode disk",
    "no_gpu": "The program needs a GPU, but the job asked for none. Add --gpus=1.",
    "missing_module": "Python did not find a module. Activate your environment in the script, or install the module.",
    "missing_program": "A program was not found. Check its name and path, and activate your environment in the script.",
    "not_executable": "A program could not be run. Make it executable with chmod +x, or name its interpreter.",
    "exception": "The program stopped with an error of its own.",
    "reboot": "The job was stopped when its node restarted. Submit it again.",
    "NODE_FAIL": "The job's node failed or restarted. Submit the job again.",
    "BOOT_FAIL": "The job's node did not boot. Tell the admin.",
    "PREEMPTED": "The job was preempted: it ran in a queue whose jobs give way to others, and another job needed its "
    "GPUs. Submit it again, or use another queue.",
    "DEADLINE": "The job could not end before its --deadline. Give a later deadline or a shorter --time.",
}


class Ending(NamedTuple):
    cause: str
    explanation: str


def known(cause: str, evidence: str = "") -> Ending:
    return Ending(cause.lower(), f"{CAUSES[cause]}{evidence}")


def sign_in(job: Details, tails: Sequence[Tail]) -> tuple[str, str]:
    """Return the last sign of a failure in the logs, and its line. The file of errors goes before the output."""
    count = LAST_LINES if job.state == "COMPLETED" else LINES_SEARCHED
    possible = {
        cause: re.compile(pattern)
        for cause, pattern in SIGNS.items()
        if job.exit_code in EXIT_CODES.get(cause, [job.exit_code]) and not (cause == "no_gpu" and job.gpus)
    }
    lines = (line for tail in reversed(tails) for line in reversed(tail.lines[-count:]))
    return next(((cause, line) for line in lines for cause in possible if possible[cause].search(line)), ("", ""))


def out_of_memory(job: Details, conf: Config) -> Ending:
    asked = job.memory_mib // max(1, len(syntax.host_list(job.nodes)))
    most = max(
        (int(keys.get("realmemory", 0)) - int(keys.get("memspeclimit", 0)) for keys in conf.nodes.values()), default=0
    )
    more = min(-(-2 * asked // 1024), most // 1024)
    fix = f"Ask for more, such as --mem={more}G, or use" if more * 1024 > asked else "No node has more, so use"
    said = f"The job ran out of main memory. It had {text.gib(asked)} GiB. {fix} fewer workers for loading data."
    return Ending("memory", said)


def out_of_time(job: Details, conf: Config) -> Ending:
    longest = syntax.minutes(config.entities(conf.lines, "partitionname").get(job.partition, {}).get("maxtime", ""))
    limit = job.minutes or max(1, (job.end - job.start) // 60)
    more = min(2 * limit, longest or 2 * limit)
    fix = f"Ask for more, such as --time={text.clock(more)}, or" if more > limit else "The queue allows no more, so"
    said = f"The job reached its time limit of {text.duration(60 * limit)}."
    return Ending("time_limit", f"{said} {fix} save checkpoints and continue in a new job.")


def no_output_file(job: Details) -> Ending:
    said = "The job did not run, because Slurm could not open its output file."
    with contextlib.suppress(OSError), logs.rights_for(job):
        for folder in map(os.path.dirname, logs.paths_of(job)):
            try:
                os.stat(folder)
            except FileNotFoundError:
                return Ending("output_file", f"{said} The folder {folder} does not exist. Create it, and submit again.")
    fix = f"The folder of --output must exist on {job.nodes}, have free space, and be writable for {job.user}."
    return Ending("output_file", f"{said} {fix}")


def cancelled(job: Details) -> Ending:
    before = "" if job.start else " before it started"
    if job.cancelled_by is None:
        return Ending("cancelled", f"The job was cancelled{before}. Slurm's accounting does not say by whom.")
    name = f"The user with the id {job.cancelled_by}"
    with contextlib.suppress(KeyError):
        name = pwd.getpwuid(job.cancelled_by).pw_name
    role = {"root": " (an admin)", job.user: " (its owner)"}.get(name, "")
    return Ending("cancelled", f"The job was cancelled by {name}{role}{before}.")


def by_slurm(job: Details, conf: Config) -> Ending | None:
    """Return the cause if Slurm or one of our own hooks has ended the job."""
    marks = {
        paths.FAULT_MARK: (
            "gpu_fault",
            job.state in ("FAILED", "TIMEOUT"),
            " Tell the admin, and submit the job again.",
        ),
        paths.REFUSED_MARK: ("gpu_unusable", job.output == "", " Run the command again to get another GPU."),
        paths.REBOOT_MARK: ("reboot", job.state == "CANCELLED" and not job.restarts, " Submit it again."),
        f"gpunode: Job {job.id} is cancelled": ("idle", job.state == "CANCELLED", ""),
    }
    for mark, (cause, applies, fix) in marks.items():
        if applies and job.note.startswith(mark):
            return Ending(cause, job.note.partition(": ")[2] + fix)
    if job.state in ("OUT_OF_MEMORY", "TIMEOUT"):
        return (out_of_time if job.state == "TIMEOUT" else out_of_memory)(job, conf)
    if job.state in CAUSES:
        return known(job.state)
    if job.state == "CANCELLED":
        return cancelled(job)
    if job.signal == NO_OUTPUT_FILE:
        return no_output_file(job)
    is_stopped = (job.signal or job.exit_code - 128) in (signal.SIGTERM, signal.SIGKILL)
    if is_stopped and conf.node in syntax.host_list(job.nodes) and 0 <= kernel.boot_time() - job.end < SHUTDOWN_SECONDS:
        return known("reboot")
    return None


def by_status(job: Details, tails: Sequence[Tail]) -> Ending:
    """A shell reports a program's death by a signal as 128 plus the signal's number."""
    number = job.signal or job.exit_code - 128
    if job.exit_code in (126, 127):
        return known("missing_program" if job.exit_code == 127 else "not_executable")
    if number in (signal.SIGSEGV, signal.SIGBUS, signal.SIGILL, signal.SIGABRT, signal.SIGFPE):
        return Ending("crash", f"The program crashed with {signal.Signals(number).name} ({signal.strsignal(number)}).")
    hint = " The log may show it." if any(tail.lines for tail in tails) else ""
    hint += " The job was interactive, so its messages went to the terminal." * (job.output == "")
    if 0 < number < signal.SIGRTMIN:
        said = f"The program was killed by {signal.Signals(number).name}. Slurm does not know who sent that signal."
        return Ending("signal", said)
    return Ending("unknown", f"The program ended with the exit code {job.exit_code}. The cause is unknown.{hint}")


def explain(job: Details, tails: Sequence[Tail], conf: Config) -> Ending:
    if job.state == "COMPLETING":
        return Ending("ending", "The job is ending, and Slurm is waiting for its processes.")
    if job.state == "UNKNOWN":
        return Ending("unknown", "Slurm has no record of this job any more, so it is unknown how it ended.")
    cause, line = sign_in(job, tails)
    # Without cgroups, Slurm reports a job that it has ended for its memory as cancelled.
    if cause == "memory" and job.state in ("FAILED", "CANCELLED") and not job.cancelled_by:
        return out_of_memory(job, conf)
    ending = None if job.state == "COMPLETED" else by_slurm(job, conf)
    if ending:
        return ending
    quoted = f' The log says: "{text.cut(line.strip(), 200)}"'
    if job.state != "COMPLETED":
        return known(cause, quoted) if cause else by_status(job, tails)
    if cause:
        said = "The job's script ended with the exit code 0, but a program in it may have failed."
        return Ending("completed", said + quoted)
    return Ending("completed", "The job completed.")


def earlier_runs(job: Details, runs: Sequence[Details]) -> str:
    """Say why a job went back into the queue."""
    if not (job.restarts or runs):
        return ""
    why = {"PREEMPTED": "it was preempted by another job", "NODE_FAIL": "its node failed or restarted"}
    last = runs[-1] if runs else None
    cause = "its node restarted" if job.note.startswith(paths.REBOOT_MARK) else last and why.get(last.state)
    count = max(job.restarts, len(runs))
    times = "once" if count == 1 else f"{count} times"
    return f"It has gone back into the queue {times}" + (f", last because {cause}." if cause else ".")
