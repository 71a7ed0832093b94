"""Keep daemons running on their current files, with systemd or without it.

A handler is lost when a run dies between writing a file and restarting the daemon that reads it. So each
start records the files that the daemon loaded, and any later run restarts the daemon when they differ.
"""

from __future__ import annotations

import contextlib
import os
import shutil
import signal
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ..errors import Refusal
from . import files, host, network, process, records
from .managed import digest
from .model import ServiceFacts

START_SECONDS = 240
STOP_SECONDS = 120
PREPARE_SECONDS = 3600


@dataclass(frozen=True)
class Service:
    name: str  # the unit's name, and the start of the process's name
    command: Sequence[str]  # starts the daemon on hosts without systemd
    pid_files: Sequence[str]  # the current pid file, followed by any that an earlier configuration used
    account: str = "root"  # owns the folder of the pid file
    user: str | None = None  # runs the command instead of root
    environment: Mapping[str, str] = field(default_factory=dict)
    before: Sequence[str] = ()  # a command that must succeed first
    log_file: str | None = None
    port: int = 0  # the service is ready when this port, or else the socket if any, accepts connections
    socket: str = ""
    watch: Sequence[str] = ()  # the files that it reads when it starts
    restart_digest: str | None = None  # a hash of the settings in the first watched file that need a restart
    reload_command: Sequence[str] = ()
    shared: bool = False  # other software may use it too, so it is started but never restarted
    pid_seconds: int = 5  # the time that it may take to write its pid file


def log_tail(path: str | None, offset: int = 0, lines: int = 12) -> str:
    """Return the last lines of a log, ignoring everything before the byte offset."""
    try:
        with open(path or "", "rb") as log:
            log.seek(max(offset, os.fstat(log.fileno()).st_size - 16384, 0))
            return "\n".join(files.decode(log.read()).splitlines()[-lines:])
    except OSError:
        return ""


class Daemon:
    """A daemon that detaches by itself and keeps a pid file."""

    def __init__(self, service: Service) -> None:
        self.service, self.name = service, service.name

    def pid(self) -> int | None:
        for path in self.service.pid_files:
            pid = files.read_stripped(path)
            # After a container's restart, the id in a stale file may be another program's.
            found = process.stat(pid) if pid.isdigit() else None
            if found and found.name.startswith(self.name) and found.state != "Z":
                return int(pid)
        return None

    def running(self) -> bool:
        return self.pid() is not None

    def enabled(self) -> bool | None:
        """Whether it starts at boot. None where there is no init system to start it."""
        return None

    def set_enabled(self, wanted: bool) -> None:
        """Do nothing, because without systemd a daemon cannot be started at boot."""

    def stop(self) -> None:
        for request in (signal.SIGTERM, signal.SIGKILL):
            pid = self.pid()
            if pid:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, request)
                    os.kill(pid, signal.SIGCONT)
                process.wait_until(lambda: not self.running(), STOP_SECONDS)

    def launch(self) -> process.Outcome:
        folder = os.path.dirname(self.service.pid_files[0])
        if not os.path.isdir(folder):
            os.makedirs(folder)
            os.chmod(folder, 0o755)
            shutil.chown(folder, self.service.account)
        prepared = process.run(self.service.before or ["true"], PREPARE_SECONDS)
        if not prepared.ok:
            return prepared
        return process.run(self.service.command, START_SECONDS, user=self.service.user, env=self.service.environment)

    def lingering(self) -> bool:
        """Whether the daemon may still come up. It writes its pid file only after it has detached."""
        return process.wait_until(self.running, self.service.pid_seconds)

    def journal(self) -> str:
        return ""

    def ready(self) -> bool:
        port, socket = self.service.port, self.service.socket
        return bool(network.listeners(port) if port else not socket or network.accepts(socket)) and self.running()

    def reload(self) -> process.Outcome:
        return process.run(self.service.reload_command or ["true"], START_SECONDS, env=self.service.environment)

    def start(self, reloading: bool = False) -> None:
        log = self.service.log_file
        offset = os.path.getsize(log) if log and os.path.exists(log) else 0
        launched = self.reload() if reloading else self.launch()
        if launched.ok:
            process.wait_until(lambda: self.ready() or not self.lingering(), START_SECONDS)
            if self.ready():
                return
        evidence = [launched.stderr.strip(), log_tail(log, offset) or self.journal()]
        what = "apply its new settings" if reloading else "start"
        raise Refusal(
            f"{self.name} did not {what}. Correct what it reports and run again:\n" + "\n".join(filter(None, evidence))
        )

    def stamp(self, skip: int = 0) -> str:
        """Hash the command, and the size and modification time of each watched file.

        The time matters because a daemon that loaded an edit needs a restart even after the edit is undone.
        """
        watched = [self.service.command[0], *self.service.watch[skip:]]
        found = {path: os.stat(path) for path in watched if os.path.exists(path)}
        return digest([self.service.command, {path: [info.st_size, info.st_mtime_ns] for path, info in found.items()}])

    def basis(self) -> str | None:
        """A digest of everything that a reload would not apply."""
        return digest([self.stamp(1), self.service.restart_digest]) if self.service.restart_digest else None

    def recorded(self, key: str) -> object:
        return records.load(f"daemon-{self.name}").get(key)

    def is_stale(self) -> bool:
        return not ((self.service.shared or self.recorded("stamp") == self.stamp()) and self.running())

    def can_reload(self) -> bool:
        return bool(self.basis()) and self.recorded("basis") == self.basis() and self.running()


class Unit(Daemon):
    """The same daemon as a systemd service."""

    def systemctl(self, verb: str, seconds: int = START_SECONDS) -> process.Outcome:
        return process.run(["systemctl", verb, f"{self.name}.service"], seconds)

    def running(self) -> bool:
        return self.systemctl("is-active").ok

    def enabled(self) -> bool:
        return self.systemctl("is-enabled").ok

    def set_enabled(self, wanted: bool) -> None:
        done = self.systemctl("enable" if wanted else "disable")
        if wanted and not done.ok:
            raise Refusal(f"systemd will not start {self.name} at boot: {done.text}")

    def stop(self) -> None:
        self.systemctl("stop")

    def launch(self) -> process.Outcome:
        self.systemctl("reset-failed")
        return self.systemctl("start", PREPARE_SECONDS)

    def lingering(self) -> bool:
        return self.running()

    def journal(self) -> str:
        return process.run(["journalctl", "--no-pager", "--output=cat", "--lines=12", "--unit", self.name]).stdout


def find(service: Service) -> Daemon:
    return Unit(service) if host.has_systemd() else Daemon(service)


def is_current(service: Service) -> bool:
    """Whether `start` would have nothing to do."""
    daemon = find(service)
    return not daemon.is_stale() and daemon.enabled() is not False


def is_active(service: Service) -> bool:
    """Whether `disable` would have something to do."""
    daemon = find(service)
    return daemon.running() or bool(daemon.enabled())


def stop(service: Service) -> bool:
    daemon = find(service)
    running = daemon.running()
    if running:
        daemon.stop()
    return running


def disable(service: Service) -> bool:
    """Stop the service, and disable it at boot. Return whether anything changed."""
    daemon = find(service)
    enabled = bool(daemon.enabled())
    if enabled:
        daemon.set_enabled(False)
    return stop(service) or enabled


def start(services: Sequence[Service], may_reload: bool = True) -> dict[str, bool]:
    """Start the services that are stopped or outdated, in order. Reload them instead if that is enough for all."""
    daemons = [find(service) for service in services]
    stale = [daemon for daemon in daemons if daemon.is_stale()]
    reloading = may_reload and all(daemon.can_reload() for daemon in stale)
    if stale and host.has_systemd():
        process.run(["systemctl", "daemon-reload"], START_SECONDS)
    disabled = [daemon for daemon in daemons if daemon.enabled() is False]
    for daemon in disabled:
        daemon.set_enabled(True)
    # Stop all before starting any: an old slurmd that reports to a new slurmctld gets its node drained.
    for daemon in reversed(stale):
        records.forget(f"daemon-{daemon.name}")
        if not reloading:
            daemon.stop()
    for daemon in stale:
        daemon.start(reloading)
        records.save(f"daemon-{daemon.name}", stamp=daemon.stamp(), basis=daemon.basis())
    return {"changed": bool(stale or disabled), "reloaded": bool(stale) and reloading}


def gather(service: Service) -> ServiceFacts:
    present = files.observe_files(service.watch)
    runs = bool(present) and is_current(service)
    return ServiceFacts(
        systemd=host.has_systemd(),
        files=present,
        folders=files.observe_folders(map(os.path.dirname, service.watch)),
        is_current=runs,
        is_active=runs or (bool(present) and is_active(service)),
    )
