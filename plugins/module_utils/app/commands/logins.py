"""The service gpunode-logins, which makes logins give way to jobs when memory runs out."""

from __future__ import annotations

import contextlib
import os
import signal
import time
from argparse import Namespace

from ...system import files
from ..monitor import lifetime, login_memory, oom_kills, oom_scores
from ..shared import cli

ROUND_TIMEOUT_SECONDS = 30


def run(_asked: Namespace) -> None:
    cli.act_as_root()
    scorer, limiter, log = oom_scores.Scorer(), login_memory.Limiter(), -1
    # A container may have no log.
    with contextlib.suppress(OSError):
        log = os.open("/dev/kmsg", os.O_RDONLY | os.O_NONBLOCK)
        os.lseek(log, 0, os.SEEK_END)
    for _round in lifetime.rounds("logins"):
        # If a round hangs, the soft limit would hold all logins back. systemd lifts it when the alarm ends the service.
        signal.alarm(ROUND_TIMEOUT_SECONDS)
        scorer.step()
        limiter.step()
        # Each read returns one message, until there is none.
        with contextlib.suppress(OSError):
            for message in iter(lambda: os.read(log, 8192), b""):
                oom_kills.report(files.decode(message))
        time.sleep(1)
