"""Read the times that users give as options."""

from __future__ import annotations

import contextlib
import re
import time
from datetime import datetime

from ... import text, values

SECONDS_PER_UNIT = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}
MAX_SECONDS = 365 * 86400
AHEAD = "a time from now such as 3d, or a date such as 2027-05-15T14:00"


def read(given: str, now: float, direction: int) -> int | None:
    """Convert an ISO date, or a length such as 7d that is counted from now in this direction, to a Unix timestamp."""
    length = re.fullmatch(r"(\d{1,4}) ?([smhdw])", given.strip().lower())
    if length:
        return int(now) + direction * int(length[1]) * SECONDS_PER_UNIT[length[2]]
    with contextlib.suppress(ValueError, OverflowError):
        date = datetime.fromisoformat(given.strip())
        return int(date.timestamp()) if 1970 <= date.year < 9999 else None
    return None


def ago(option: str, given: str, now: float) -> int:
    found = read(given, now, -1)
    if found is None:
        raise values.refuse(option, given, "give a time ago such as 12h, 7d or 4w, or a date such as 2026-03-01.")
    return found


def ahead(option: str, given: str) -> int:
    now = time.time()
    found = read(given, now, 1)
    if found is None:
        raise values.refuse(option, given, f"give {AHEAD}.")
    if not now < found <= now + MAX_SECONDS:
        raise values.refuse(option, given, f"give a time after {text.moment(now)}, and at most a year ahead.")
    return found
