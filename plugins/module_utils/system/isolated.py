"""Call a function in a child process, because a driver's library may hang or crash the process that loads it."""

from __future__ import annotations

import contextlib
import json
import os
import resource
import signal
import tempfile
from collections.abc import Callable, Mapping
from typing import Any

from . import process


def call(
    work: Callable[[], Mapping[str, object]], user: str | None, seconds: float, memlock: int | None = None
) -> dict[str, Any]:
    """Return the result of `work`, or {"error": message} if it fails. `memlock` is the RLIMIT_MEMLOCK in bytes."""
    with tempfile.TemporaryFile() as result, tempfile.TemporaryFile() as printed:
        child = os.fork()
        if not child:
            try:
                os.dup2(printed.fileno(), 1)
                os.dup2(printed.fileno(), 2)
                os.environ.pop("CUDA_VISIBLE_DEVICES", None)
                if memlock is not None:
                    resource.setrlimit(resource.RLIMIT_MEMLOCK, (memlock, memlock))
                process.become(user)
                os.write(result.fileno(), json.dumps(work()).encode())
            except Exception as error:  # pylint: disable=broad-exception-caught
                os.write(result.fileno(), json.dumps({"error": str(error)}).encode())
            finally:
                os._exit(0)
        if not process.wait_until(lambda: os.waitpid(child, os.WNOHANG)[0], seconds):
            with contextlib.suppress(OSError):
                os.kill(child, signal.SIGKILL)
            return {"error": f"no answer within {seconds} s"}
        result.seek(0)
        printed.seek(0)
        returned, said = result.read(), printed.read().decode(errors="replace").strip()
    found: dict[str, Any] = json.loads(returned) if returned else {"error": "it crashed"}
    return {**found, "error": f"{found['error']}\n{said}".strip()} if "error" in found else found
