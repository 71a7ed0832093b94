"""Anonymise a snapshot. The same identifier always gets the same placeholder."""

from __future__ import annotations

import ipaddress
import re
from collections.abc import Mapping
from typing import Any

HOSTNAME = "gpu-host"
UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
# udev may name an interface or an RDMA device after its hardware address.
NAMED_BY_ADDRESS = re.compile(r"(?<![a-z])(enx|wlx|ibx|rocex)([0-9a-f]{12,})")
SERIALS = re.compile(r"<(\w*(?:serial|guid|pdi|host_id|slot_number|tray_index)\w*)>[^<]*", re.IGNORECASE)
PROCESSES = re.compile(r"<((?:accounted_)?processes)>.*?</\1>", re.DOTALL)
SERVER = re.compile(r"(?<=://)(?:[^/\s]*@)?([^/\s]+)")
PUBLIC = re.compile(r"([\w.-]+\.)?(debian\.org|ubuntu\.com|nvidia\.com|mellanox\.com|nvidia\.github\.io)")


class Disguise:
    """Placeholders are numbered in order of appearance, so the originals cannot be derived from them."""

    def __init__(self) -> None:
        self.known: dict[str, dict[str, int]] = {}

    def number(self, kind: str, original: str) -> int:
        known = self.known.setdefault(kind, {})
        return known.setdefault(original.lower(), len(known) + 1)

    def text(self, text: str) -> str:
        text = PROCESSES.sub(r"<\1></\1>", SERIALS.sub(r"<\1>N/A", text))
        text = UUID.sub(lambda found: f"00000000-0000-4000-8000-{self.number('uuid', found[0]):012x}", text)
        text = NAMED_BY_ADDRESS.sub(lambda found: f"{found[1]}{self.number('card', found[2]):012x}", text)
        return SERVER.sub(lambda found: found[1] if PUBLIC.fullmatch(found[1]) else "mirror.example", text)

    def address(self, text: str) -> str:
        """Replace an IP address with one from the ranges reserved for benchmarks and documentation.

        Each address gets a network of its own. Loopback addresses are kept.
        """
        own, slash, length = text.partition("/")
        parsed = ipaddress.ip_address(own)
        if parsed.is_loopback:
            return text
        number = self.number("address", own)
        return (f"198.18.{number % 256}.1" if parsed.version == 4 else f"2001:db8:{number:x}::1") + slash + length

    def data(self, value: Any) -> Any:
        if isinstance(value, Mapping):
            return {self.data(key): self.data(item) for key, item in value.items()}
        if isinstance(value, (list, tuple)):
            return [self.data(item) for item in value]
        return self.text(value) if isinstance(value, str) else value
