"""Find the serious errors that NVIDIA's driver has written to the kernel's log since the host booted."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..system import files

# The codes for which NVIDIA's catalogue calls for a reset, a reboot or a repair. Applications cause the others.
SERIOUS = frozenset({46, 48, 62, 64, 74, 79, 95, 110, 119, 120, 136, 140, 143, 155, 156, 158})
# A priority below 8 marks the kernel's own messages, which no program can write.
MESSAGE = re.compile(
    r"^[0-7],(\d+),[^;]*;NVRM: (?:Xid \((?:PCI:)?([0-9a-fA-F:]+)[^)]*\): (\d+)|loading NVIDIA UNIX)", re.MULTILINE
)
# The code that stands for the loading of the driver, which resets every GPU.
LOADED = 0


class Xid(NamedTuple):
    sequence: int  # the number of the message in the log
    pci_address: str
    code: int


def parse(log: str) -> list[Xid]:
    found = (Xid(int(at), f"{address.lower()}.0", int(code or LOADED)) for at, address, code in MESSAGE.findall(log))
    return [each for each in found if each.code in SERIOUS or each.code == LOADED]


def in_force(known: Iterable[int], logged: Iterable[Xid], pci_address: str | None) -> list[int]:
    """Return one GPU's codes, after adding the `logged` messages to those that were `known`."""
    codes = list(known)
    for each in logged:
        if each.code == LOADED:
            codes = []
        elif each.pci_address == pci_address and each.code not in codes:
            codes.append(each.code)
    return codes


def messages() -> Iterator[bytes]:
    """Each read returns one message. A container may have no log."""
    with contextlib.suppress(OSError), open(os.open("/dev/kmsg", os.O_RDONLY | os.O_NONBLOCK), "rb", 0) as log:
        yield from iter(lambda: log.read(8192) or b"", b"")


def since_boot() -> list[Xid]:
    return parse(files.decode(b"".join(messages())))


def describe(code: int) -> str:
    return f"Xid {code} in the kernel's log"
