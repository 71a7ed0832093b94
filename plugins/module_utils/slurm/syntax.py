"""Read and write the Key=Value language of Slurm's configuration files."""

from __future__ import annotations

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from .. import values
from .model import Line

PAIR = re.compile(r'(\w+)\s*=\s*(?:"([^"]*)"|(\S*))')


def value_text(name: str, value: object) -> str:
    """Convert a user's value to Slurm's syntax, or refuse it if that syntax cannot express it."""
    if isinstance(value, bool):
        return "YES" if value else "NO"
    if isinstance(value, Sequence) and not isinstance(value, str):
        return ",".join(value_text(name, item) for item in value)
    text = values.trimmed(value)
    if isinstance(value, Mapping) or re.search(r'[\x00-\x1f\x7f"]', text):
        raise values.refuse(name, value, "give a number, a list, or one line of text without double quotes.")
    return text


def user_keys(name: str, given: object) -> dict[str, str | None]:
    """A user's dictionary of keys. None marks a key to drop."""
    result: dict[str, str | None] = {}
    for key, value in values.mapping(name, given).items():
        if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", key):
            raise values.refuse(f"A key of {name}", key, "write it as Slurm's manual does, such as MaxJobCount.")
        if key.lower() in map(str.lower, result):
            raise values.refuse(f"A key of {name}", key, "it is there twice, in different letter case. Keep one.")
        result[key] = None if values.unset(value) else value_text(f"{name}.{key}", value) or None
    return result


def pair(key: str, value: str) -> str:
    escaped = re.sub(r"([\\#])", r"\\\1", value)
    return f'{key}="{escaped}"' if re.search(r"\s", value) else f"{key}={escaped}"


class Keys:
    """An ordered set of keys, each with a value and an optional comment. Keys are case-insensitive, as in Slurm."""

    def __init__(self, **initial: object) -> None:
        self.entries: dict[str, tuple[str, str, str]] = {}
        for key, value in initial.items():
            self.set(key, value)

    @classmethod
    def of(cls, entries: Iterable[Sequence[str]]) -> Keys:
        keys = cls()
        for entry in entries:
            keys.set(*entry)
        return keys

    def set(self, key: str, value: object, why: str = "") -> None:
        if value is None:
            self.entries.pop(key.lower(), None)
        else:
            self.entries[key.lower()] = (key, str(value), why)

    def parsed(self) -> Line:
        return {key: value for key, (_spelling, value, _why) in self.entries.items()}

    def get(self, key: str, default: str = "") -> str:
        return self.entries[key.lower()][1] if key.lower() in self.entries else default

    def override(self, overrides: Mapping[str, str | None], why: str = "") -> None:
        for key, value in overrides.items():
            self.set(key, value, why)

    def lines(self) -> Iterator[str]:
        """Format the keys one on each line, with their comments above them."""
        for key, value, why in self.entries.values():
            if why:
                yield f"# {why}"
            yield pair(key, value)

    def entity(self) -> Iterator[str]:
        """Format all keys on one line, as for a node or a partition, with their comments above it."""
        yield from (f"# {key}: {why}" for key, _value, why in self.entries.values() if why)
        yield " ".join(pair(key, value) for key, value, _why in self.entries.values())


def host_list(text: str) -> list[str]:
    """Expand a host list such as gpu[01-03,7],login. Slurm uses the same syntax for device files."""

    def numbers(spans: str) -> list[str]:
        pairs = re.findall(r"(\d+)-?(\d*)", spans)
        return [str(each).zfill(len(low)) for low, high in pairs for each in range(int(low), int(high or low) + 1)]

    found: list[str] = []
    for item in re.findall(r"(?:[^,\s\[]|\[[^\]]*\])+", text):
        parts = [numbers(part) if at % 2 else [part] for at, part in enumerate(re.split(r"\[([^\]]*)\]", item))]
        found += map("".join, itertools.product(*parts))
    return found


def pairs(line: str) -> list[tuple[str, str]]:
    bare = re.sub(r"(?<!\\)#.*", "", line)
    return [(key, re.sub(r"\\(.)", r"\1", quoted or word)) for key, quoted, word in PAIR.findall(bare)]


def pairs_by_line(text: str) -> list[list[tuple[str, str]]]:
    """Return the keys and values of each line that has any. A backslash at the end of a line continues it."""
    return list(filter(None, map(pairs, text.replace("\\\n", " ").split("\n"))))


def parse_lines(text: str) -> list[Line]:
    return [{key.lower(): value for key, value in line} for line in pairs_by_line(text)]


def minutes(text: str) -> int | None:
    """A time in any of Slurm's spellings, rounded up. None if it is unlimited or unset."""
    found = re.fullmatch(r"(?:(\d+)-)?(\d+(?::\d+){0,2})", text)
    if not found:
        return None
    parts = [int(part) for part in found[2].split(":")]
    hours, whole, seconds = [*parts, 0, 0][:3] if found[1] or len(parts) == 3 else [0, *parts, 0][:3]
    return int(found[1] or 0) * 1440 + hours * 60 + whole + (seconds + 59) // 60


def is_longer(time: str | None, limit: str | None) -> bool:
    """Whether both are finite, and the time exceeds the limit."""
    return 0 < (minutes(limit or "") or 0) < (minutes(time or "") or 0)


def duration(name: str, given: object) -> str | None:
    """Validate a user's time limit, and return it in Slurm's syntax, or None for no limit.

    A bare number is refused, because YAML reads 4:00:00 as 14400, which Slurm would take as minutes.
    """
    text = values.trimmed(given).lower()
    with_unit = re.fullmatch(r"([1-9]\d{0,5}) ?(?:(m)(?:in(?:utes?)?)?|(h)(?:ours?)?|(d)(?:ays?)?)", text)
    if values.unset(given) or text in ("infinite", "unlimited"):
        return None
    if with_unit:
        return str(int(with_unit[1]) * (1 if with_unit[2] else 60 if with_unit[3] else 1440))
    if not re.fullmatch(r"\d+-\d+(:\d+){0,2}|\d+:\d+:\d+", text):
        fix = 'give a time with its unit, such as 90m, 12h or 2d, or "2-12:00:00" in quotes.'
        raise values.refuse(name, given, fix)
    return text


def gres_counts(text: str) -> Counter[str]:
    """Read a node's Gres or a job's request. A count with a type is entered under both gpu:TYPE and gpu."""
    counts: Counter[str] = Counter()
    for entry in re.findall(r"[^,]+", re.sub(r"\(.*?\)|gres[:/]|n/a", "", text.lower())):
        parts = re.split("[:=]", entry)
        count = int(parts.pop()) if parts[-1].isdigit() else 1
        # Slurm adds the GPU's type to shards by itself.
        counts.update(dict.fromkeys({parts[0], ":".join(parts[: 1 if parts[0] == "shard" else 2])}, count))
    return counts
