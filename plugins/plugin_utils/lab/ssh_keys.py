"""Check the users' public SSH keys. ssh-keygen judges each key, but it does not look at the options in front."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from ...module_utils import values
from ...module_utils.errors import Refusal
from ...module_utils.system import process

MAX_KEYS_LENGTH = 1 << 16
# The options of authorized_keys, from the manual of sshd. It ignores a key that has any other.
OPTION = (
    r"(?:(?:no-)?(?:(?:agent|port|x11)-forwarding|pty|user-rc|touch-required|verify-required)|restrict|cert-authority"
    r'|(?:command|environment|expiry-time|from|permitlisten|permitopen|principals|tunnel)="(?:\\"|[^"])*")'
)
LINE = re.compile(rf"(?i:{OPTION}(?:,{OPTION})*\s+)?([\w@.-]+\s+AAAA[A-Za-z0-9+/]+=*)(?:\s(.*))?")
SECOND_KEY = re.compile(r"(?:ssh|ecdsa|sk|rsa)-\S+\s+AAAA")
FIX = "give a whole public key on one line, with nothing in front, such as: ssh-ed25519 AAAAC3... ann@laptop"


def lines_of(variable: str, given: object) -> list[str]:
    """Each entry may hold several lines, as the content of a file does."""
    text = "\n".join(map(values.trimmed, [given] if isinstance(given, str) else values.sequence(variable, given)))
    if "PRIVATE KEY" in text:
        raise Refusal(f"{variable} holds a private key. Give the public one, from the file that ends in .pub.")
    if len(text) > MAX_KEYS_LENGTH:
        raise values.refuse(
            variable, f"{text[:40]}...", f"give at most {MAX_KEYS_LENGTH >> 10} KiB of keys for one user."
        )
    lines = [line for line in map(values.trimmed, text.split("\n")) if line and not line.startswith("#")]
    return list(dict.fromkeys(lines))


def check(by_variable: Mapping[str, Sequence[str]]) -> None:
    """Refuse a line with which its user could not log in. One call of ssh-keygen reads the keys of all users."""
    entries, keys = [(name, line) for name, lines in by_variable.items() for line in lines], []
    for at, (name, line) in enumerate(entries):
        found = LINE.fullmatch(line) if line.replace("\t", " ").isprintable() else None
        if not found or SECOND_KEY.search(found[2] or ""):
            raise values.refuse(
                f"An entry of {name}", line[:60], "put each key on a line of its own." if found else FIX
            )
        keys.append(f"{found[1]} key-{at}\n")
    done = (
        process.run(["ssh-keygen", "-l", "-f", "-"], env={"PATH": process.search_path()}, stdin="".join(keys))
        if keys
        else None
    )
    if done and done.status == 127:
        raise Refusal(
            "ssh-keygen is needed to check the keys in lab_users. Install OpenSSH's client on the controller."
        )
    # sshd no longer accepts DSA.
    usable = set(re.findall(r" key-(\d+) \((?!DSA)", done.stdout if done else ""))
    for at, (name, line) in enumerate(entries):
        if str(at) not in usable:
            raise values.refuse(
                f"An entry of {name}", line[:60], f"it is cut off, or of a type that OpenSSH lacks: {FIX}"
            )
