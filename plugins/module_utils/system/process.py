"""Run programs and wait for conditions, always under a time limit."""

from __future__ import annotations

import contextlib
import os
import pwd
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from typing import IO, NamedTuple

from .files import decode, read_stripped

SYSTEM_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"


class Outcome(NamedTuple):
    status: int | None  # None if the program timed out
    stdout: str
    stderr: str

    @property
    def ok(self) -> bool:
        return self.status == 0

    @property
    def text(self) -> str:
        """The program's stdout and stderr, for an error message."""
        printed = "\n".join(part.strip() for part in (self.stdout, self.stderr) if part.strip())
        return printed or ("no answer in time" if self.status is None else f"exit status {self.status}")


class Stat(NamedTuple):
    name: str
    state: str  # such as "Z" for a zombie, or "D" for uninterruptible sleep
    parent: int
    start_time: int  # in clock ticks since the boot


def stat(pid: object) -> Stat | None:
    """Read /proc/PID/stat. Return None if there is no such process."""
    # The name is in parentheses, and may itself contain spaces and parentheses.
    name, _separator, rest = read_stripped(f"/proc/{pid}/stat").partition("(")[2].rpartition(") ")
    fields = rest.split()
    return Stat(name, fields[0], int(fields[1]), int(fields[19])) if fields else None


def become(user: str | None) -> None:
    os.umask(0o022)
    if user:
        account = pwd.getpwnam(user)
        os.initgroups(account.pw_name, account.pw_gid)
        os.setgid(account.pw_gid)
        os.setuid(account.pw_uid)


def scratch_file() -> IO[bytes]:
    """Open a temporary file, in memory if possible (glibc 2.27), so that a full /tmp cannot make a program fail."""
    return os.fdopen(os.memfd_create("gpunode"), "w+b") if hasattr(os, "memfd_create") else tempfile.TemporaryFile()


def run(
    argv: Sequence[str],
    seconds: float = 60,
    *,
    user: str | None = None,
    env: Mapping[str, str] | None = None,
    stdin: str = "",
) -> Outcome:
    """Run a program in a clean environment, so that the admin's own settings do not affect it.

    AnsibleModule.run_command is not used because it has no timeout. The output goes to files instead of pipes, and a
    killed process is not waited for, because a process that is stuck in a GPU driver never closes its pipes or exits.
    """
    inherited = {name: os.environ[name] for name in ("LD_LIBRARY_PATH",) if name in os.environ}
    environment = {"PATH": SYSTEM_PATH, "LC_ALL": "C", **inherited, **(env or {})}
    with scratch_file() as given, scratch_file() as out, scratch_file() as err:
        given.write(stdin.encode())
        given.seek(0)
        try:
            child = subprocess.Popen(  # pylint: disable=ansible-bad-function,subprocess-popen-preexec-fn
                argv,
                stdin=given,
                stdout=out,
                stderr=err,
                env=environment,
                cwd="/",
                start_new_session=True,
                preexec_fn=lambda: become(user),
            )
        except OSError as error:
            return Outcome(127, "", f"{argv[0]}: {error.strerror}")
        # With a timeout, Popen.wait polls, and notices the end up to 50 ms late.
        waiter = threading.Thread(target=child.wait, daemon=True)
        waiter.start()
        waiter.join(seconds)
        status = child.returncode
        if status is None:
            with contextlib.suppress(OSError):
                os.killpg(child.pid, signal.SIGKILL)
        out.seek(0)
        err.seek(0)
        return Outcome(status, decode(out.read()), decode(err.read()))


def python_for(user: str) -> str | None:
    """A Python 3.8 or newer that this user may run: the system's, or else the one that Ansible uses."""
    check = "import sys, ctypes; sys.exit(sys.version_info < (3, 8))"
    pythons = ("/usr/bin/python3", os.path.realpath(sys.executable))
    return next((path for path in pythons if run([path, "-c", check], user=user).ok), None)


def wait_until(condition: Callable[[], object], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    pause = 0.02
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(pause)
        pause = min(pause * 1.5, 0.5)
    return True


def search_path() -> str:
    """The user's PATH, then the system's. A user without root may have a compiler only on their own PATH."""
    folders = f"{os.environ.get('PATH', '')}:{SYSTEM_PATH}".split(":")
    return ":".join(dict.fromkeys(folder for folder in folders if folder.startswith("/")))
