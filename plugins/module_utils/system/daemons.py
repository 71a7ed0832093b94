"""Keep daemons running on their current files, under systemd or without it.

A handler is lost when a run dies between writing a file and restarting its reader. So each start
records the files that the daemon loaded, and any later run restarts it when they differ.
"""

from __future__ import annotations

import contextlib
import os
import shutil
import signal
from collections.abc import Mapping, Sequence
from typing import Any

from ..errors import Refusal
from ..managed import digest
from . import files, host, network, process, records

START_SECONDS = 240
STOP_SECONDS = 120
PREPARE_SECONDS = 3600
OPTIONAL = ("user", "environment", "before", "log_file", "port", "socket", "reload", "stopped", "shared")


def log_tail(path: str | None, offset: int = 0, lines: int = 12) -> str:
    """The end of a log, no further back than the offset."""
    try:
        with open(path or "", "rb") as log:
            log.seek(max(offset, os.fstat(log.fileno()).st_size - 16384, 0))
            return "\n".join(files.decode(log.read()).splitlines()[-lines:])
    except OSError:
        return ""


class Daemon:
    """A daemon that detaches by itself and keeps a pid file."""

    def __init__(self, spec: Mapping[str, Any]) -> None:
        self.spec = {**dict.fromkeys(OPTIONAL), **spec}
        self.name: str = spec["name"]

    def pid(self) -> int | None:
        for path in self.spec["pid_files"]:
            pid = files.read_word(path)
            # After a container's restart, the id in a stale file may be another program's.
            name, _separator, state = files.read_word(f"/proc/{pid}/stat").partition("(")[2].rpartition(") ")
            if pid.isdigit() and name.startswith(self.name) and not state.startswith("Z"):
                return int(pid)
        return None

    def running(self) -> bool:
        return self.pid() is not None

    def enable(self, check_mode: bool) -> bool:
        """Have it start at boot, where there is an init to do so; say whether that was a change."""
        return False

    def disable(self, check_mode: bool) -> bool:
        return False

    def stop(self) -> None:
        for request in (signal.SIGTERM, signal.SIGKILL):
            pid = self.pid()
            if pid:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, request)
                    os.kill(pid, signal.SIGCONT)
                process.wait_until(lambda: not self.running(), STOP_SECONDS)

    def launch(self) -> process.Outcome:
        folder = os.path.dirname(self.spec["pid_files"][0])
        if not os.path.isdir(folder):
            os.makedirs(folder)
            os.chmod(folder, 0o755)
            shutil.chown(folder, self.spec["account"])
        prepared = process.run(self.spec["before"] or ["true"], PREPARE_SECONDS)
        if not prepared.ok:
            return prepared
        return process.run(self.spec["command"], START_SECONDS, user=self.spec["user"], env=self.spec["environment"])

    def lingering(self) -> bool:
        """Whether the daemon may still come up. It writes its pid file only after it has detached."""
        return process.wait_until(self.running, 5)

    def journal(self) -> str:
        return ""

    def ready(self) -> bool:
        answers = network.listeners(self.spec["port"]) if self.spec["port"] else network.accepts(self.spec["socket"])
        return bool(answers) and self.running()

    def reload(self) -> process.Outcome:
        return process.run(self.spec["reload"]["command"] or ["true"], START_SECONDS, env=self.spec["environment"])

    def start(self, reloading: bool = False) -> None:
        log = self.spec["log_file"]
        offset = os.path.getsize(log) if log and os.path.exists(log) else 0
        launched = self.reload() if reloading else self.launch()
        if launched.ok:
            process.wait_until(lambda: self.ready() or not self.lingering(), START_SECONDS)
            if self.ready():
                return
        evidence = [launched.stderr.strip(), log_tail(log, offset) or self.journal()]
        what = "take up its new settings" if reloading else "start"
        raise Refusal(
            f"{self.name} did not {what}. Correct what it reports and run again:\n" + "\n".join(filter(None, evidence))
        )

    def stamp(self, skip: int = 0) -> str:
        """Times count as well as sizes: an edit that was loaded and then undone still needs a restart."""
        watched = [self.spec["command"][0], *self.spec["watch"][skip:]]
        found = {path: os.stat(path) for path in watched if os.path.exists(path)}
        return digest([self.spec["command"], {path: [info.st_size, info.st_mtime_ns] for path, info in found.items()}])

    def basis(self) -> str | None:
        """All that a reload would not take up. It reads the first of the watched files."""
        return digest([self.stamp(1), self.spec["reload"]["basis"]]) if self.spec["reload"] else None

    def recorded(self, key: str) -> object:
        return records.load(f"daemon-{self.name}").get(key)

    def is_stale(self) -> bool:
        """One that may serve others too is only ever started."""
        return not ((self.spec["shared"] or self.recorded("stamp") == self.stamp()) and self.running())

    def can_reload(self) -> bool:
        return bool(self.basis()) and self.recorded("basis") == self.basis() and self.running()


class Unit(Daemon):
    """The same daemon as a systemd service."""

    def systemctl(self, verb: str, seconds: int = START_SECONDS) -> process.Outcome:
        return process.run(["systemctl", verb, f"{self.name}.service"], seconds)

    def running(self) -> bool:
        return self.systemctl("is-active").ok

    def enable(self, check_mode: bool) -> bool:
        if self.systemctl("is-enabled").ok:
            return False
        if not check_mode:
            enabled = self.systemctl("enable")
            if not enabled.ok:
                raise Refusal(f"systemd will not start {self.name} at boot: {enabled.text}")
        return True

    def disable(self, check_mode: bool) -> bool:
        return self.systemctl("is-enabled").ok and (check_mode or self.systemctl("disable").ok)

    def stop(self) -> None:
        self.systemctl("stop")

    def launch(self) -> process.Outcome:
        self.systemctl("reset-failed")
        return self.systemctl("start", PREPARE_SECONDS)

    def lingering(self) -> bool:
        return self.running()

    def journal(self) -> str:
        return process.run(["journalctl", "--no-pager", "--output=cat", "--lines=12", "--unit", self.name]).stdout


def find(spec: Mapping[str, Any]) -> Daemon:
    return Unit(spec) if host.has_systemd() else Daemon(spec)


def halt(daemon: Daemon, check_mode: bool) -> bool:
    running = daemon.running()
    if running and not check_mode:
        daemon.stop()
    return running


def retire(daemon: Daemon, check_mode: bool) -> bool:
    return any([halt(daemon, check_mode), daemon.disable(check_mode)])


def converge(specs: Sequence[Mapping[str, Any]], check_mode: bool, may_reload: bool = True) -> dict[str, Any]:
    """Start those that are down or out of date, in the order given. If a reload will do for all, they get that."""
    retired = [spec["name"] for spec in specs if spec.get("stopped") and retire(find(spec), check_mode)]
    daemons = [find(spec) for spec in specs if not spec.get("stopped")]
    stale = [daemon for daemon in daemons if daemon.is_stale()]
    reloading = may_reload and all(daemon.can_reload() for daemon in stale)
    if stale and host.has_systemd() and not check_mode:
        process.run(["systemctl", "daemon-reload"], START_SECONDS)
    enabled = [daemon.name for daemon in daemons if daemon.enable(check_mode)]
    if not check_mode:
        # All stop first: an old slurmd that reports to a new controller gets its node drained.
        for daemon in reversed(stale):
            records.forget(f"daemon-{daemon.name}")
            if not reloading:
                daemon.stop()
        for daemon in stale:
            daemon.start(reloading)
            records.save(f"daemon-{daemon.name}", stamp=daemon.stamp(), basis=daemon.basis())
    names = [daemon.name for daemon in stale]
    return {
        "changed": bool(stale or enabled or retired),
        "started": [] if reloading else names,
        "reloaded": names if reloading else [],
        "enabled": enabled,
    }
