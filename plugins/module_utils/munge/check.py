"""Check munge by encoding a credential as an ordinary user, and comparing the decoded payload and user id."""

from __future__ import annotations

import os
import pwd
import re

from .. import checks, values
from ..errors import Fault
from ..system import host, process


def locate(prefix: object) -> str | None:
    """Return munge's prefix: `munge_prefix` if set, /usr/local if the only munge is there, and otherwise None."""
    is_local = host.find_program("munged", "/usr/local") and not host.find_program("munged", None)
    return values.optional_path("munge_prefix", prefix) or ("/usr/local" if is_local else None)


def check(prefix: object) -> list[checks.CheckResult]:
    folder = locate(prefix)
    encode, decode = (host.find_program(name, folder) or name for name in ("munge", "unmunge"))
    payload, user = os.urandom(16).hex(), "nobody"
    credential = process.run([encode], user=user, stdin=payload)
    if not credential.ok:
        raise Fault(
            f"munge could not encode a credential for the user {user}.",
            "Run site.yml or systemctl start munge; every user must be able to reach its programs and its socket.",
            credential.text,
        )
    decoded = process.run([decode], stdin=credential.stdout)
    owner = re.search(r"^UID:.*\((\d+)\)", decoded.stdout, re.MULTILINE)
    if not (decoded.ok and decoded.stdout.endswith(payload) and owner and int(owner[1]) == pwd.getpwnam(user).pw_uid):
        raise Fault("munge did not decode its own credential.", "Check the clock, and restart munged.", decoded.text)
    return [checks.passed("munge encoded and decoded an ordinary user's credential")]
