"""Turn the mail that slurmctld asks for into messages. Slurm decides when there is one, also for an array."""

from __future__ import annotations

import contextlib
import json
import os
import re
import shutil
import time
from collections.abc import Mapping
from pathlib import Path

from ... import text
from ...errors import Refusal
from ...slurm.paths import COMMAND
from ...system import process, records
from . import outbox, settings
from .outbox import Message, Outbox

SPOOL = "jobs"
SUBJECT = re.compile(r"Slurm (Array Summary |Array Task )?Job_id=(\d+(?:_\d+)?)")
# Slurm sends its mail while the job's processes are still ending.
COMPLETING_SECONDS = 60
MAX_NAME, MAX_EXPLANATION = 60, 1500


def prepare(slurm_user: str) -> None:
    """Make the folders in which slurmctld's account leaves its requests."""
    for folder in settings.FOLDERS:
        with contextlib.suppress(OSError, LookupError):
            os.makedirs(f"{folder}/{SPOOL}", 0o700, exist_ok=True)
            shutil.chown(f"{folder}/{SPOOL}", slurm_user)


def leave(subject: str, address: str, job: Mapping[str, str]) -> None:
    """Leave a message for the service. `job` is the environment of MailProg."""
    found, event = SUBJECT.match(subject), job["SLURM_JOB_MAIL_TYPE"]
    if not found:
        raise Refusal(f"Slurm's subject names no job: {text.printable(subject)}")
    label, is_array, has_ended = found[2], found[1] == "Array Summary ", event in ("Ended", "Failed")
    # For an array, the state is only that of one element.
    outcome = job["SLURM_JOB_STATE"] if has_ended and not is_array else event
    name = text.cut(text.printable(job["SLURM_JOB_NAME"]), MAX_NAME)
    message = Message(
        id="-".join([label, re.sub(r"\W", "", event), job.get("SLURM_JOB_RESTART_COUNT", "0")]),
        time=time.time(),
        uid=int(job["SLURM_JOB_UID"]),
        address=address,
        job=label if has_ended else "",
        title=f"{'Array' if is_array else 'Job'} {label} ({name}): {outcome}",
        body=text.printable(subject)[:MAX_EXPLANATION],
        kind="info",
        sent=[],
    )
    outbox.store(SPOOL, message["id"], message=message)


def collect(box: Outbox) -> None:
    """Move the messages that were left into the outbox. Their ids keep a crash in between from doubling them."""
    left = [path for folder in settings.FOLDERS for path in Path(folder, SPOOL).glob("*.json")]
    found = filter(None, (records.load(path.stem, str(path.parent)).get("message") for path in left))
    waiting = {message["id"] for message in box.messages}
    box.messages += sorted((each for each in found if each["id"] not in waiting), key=lambda each: each["time"])
    if left:
        box.save()
    for path in left:
        path.unlink()


def explain(message: Message, user: str) -> bool:
    """Add what `gpunode job` says to the job's owner, if it answers. Return False if it is too early for that."""
    with contextlib.suppress(ValueError, LookupError, TypeError):
        found = json.loads(process.run([COMMAND, "job", message["job"], "--json"], 45, user=user).stdout)
        if found["state"] == "COMPLETING" and 0 <= time.time() - message["time"] < COMPLETING_SECONDS:
            return False
        lines = [found["explanation"][:MAX_EXPLANATION], *([f"Log: {found['log']}"] if found["log"] else [])]
        # A job that was requeued meanwhile has another state by now.
        if found["state"] not in ("PENDING", "RUNNING", "COMPLETING"):
            message["title"] = f"{message['title'].rpartition(': ')[0]}: {text.printable(found['state'])}"
            message["body"] = "\n".join(map(text.printable, lines))
    message["job"] = ""
    return True
