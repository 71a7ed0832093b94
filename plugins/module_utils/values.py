"""Validate and normalise the values of variables. Each error names the variable and says what to give instead."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence
from typing import Any, Mapping

from .errors import Refusal

# A role's variables as the user gave them, before they have been checked.
Variables = Mapping[str, object]

MIB_PER_UNIT = {"": 1, "m": 1, "g": 1024, "t": 1024 * 1024}
YES, NO = ("true", "yes", "y", "on", "1"), ("false", "no", "n", "off", "0")


def refuse(name: str, value: object, fix: str) -> Refusal:
    return Refusal(f"{name} is {value!r}: {fix}")


def trimmed(value: object) -> str:
    return str(value).lstrip("\ufeff").strip()


def unset(value: object) -> bool:
    """Whether the value is null or blank. Older Ansible releases turn a templated null into an empty string."""
    return value is None or (isinstance(value, str) and not trimmed(value))


def count(name: str, value: object, minimum: int = 0) -> int:
    match = re.fullmatch(r"([0-9]{1,18})(\.0*)?", trimmed(value))
    if not match or int(match[1]) < minimum:
        raise refuse(name, value, f"give a whole number, {minimum} or more.")
    return int(match[1])


def mebibytes(name: str, value: object, minimum: int = 0) -> int:
    match = re.fullmatch(r"([0-9]{1,18})(?:\.0*)? ?(?:([mgt])(?:i?b)?)?", trimmed(value).lower())
    amount = int(match[1]) * MIB_PER_UNIT[match[2] or ""] if match else -1
    if amount < minimum:
        raise refuse(name, value, f"give a whole number of MiB, {minimum} or more, or a size such as 32G.")
    return amount


def flag(name: str, value: object) -> bool:
    word = trimmed(value).lower()
    if word in YES:
        return True
    if unset(value) or word in NO:
        return False
    raise refuse(name, value, "give true or false.")


def optional_flag(name: str, value: object) -> bool | None:
    """Read a boolean. Return None for an unset value or auto, which leaves the choice to the role."""
    return None if unset(value) or trimmed(value).lower() == "auto" else flag(name, value)


def choice(name: str, value: object, choices: Sequence[str]) -> str:
    word = trimmed(value).lower().replace("-", "_")
    if word not in choices:
        raise refuse(name, value, f"use one of {', '.join(choices)}.")
    return word


def identifier(name: str, value: object) -> str:
    word = trimmed(value)
    if value is None or not re.fullmatch(r"[A-Za-z0-9_][A-Za-z0-9_.-]*", word):
        raise refuse(name, value, "a name is one word of letters, digits, '_', '.' and '-'.")
    return word


def user_name(name: str, value: object) -> str:
    """Read an account name. It may contain @, because directory services have names such as ann@lab.example."""
    word = trimmed(value)
    if value is None or not re.fullmatch(r"\w[\w.@-]*", word):
        raise refuse(f"An entry of {name}", value, "give the name of an account.")
    return word


def user_names(name: str, value: object) -> list[str]:
    return [user_name(name, each) for each in word_list(name, value)]


def path(name: str, value: object) -> str:
    """Read an absolute path that needs no quoting in a shell, a unit file or slurm.conf."""
    text = trimmed(value)
    if not re.fullmatch(r"/[\w.+@=/~-]*", text):
        raise refuse(name, value, "give an absolute path without spaces, quotes or line breaks.")
    return posixpath.normpath(text)


def optional_path(name: str, value: object) -> str | None:
    return None if unset(value) else path(name, value)


def mapping(name: str, value: object) -> dict[str, Any]:
    if unset(value):
        return {}
    if not isinstance(value, Mapping):
        raise refuse(name, value, "give a dictionary, such as {Key: value}.")
    return {trimmed(key): item for key, item in value.items()}


def record(name: str, value: object, keys: Sequence[str]) -> dict[str, Any]:
    """A dictionary with known keys, in any letter case."""
    entries = {key.lower(): item for key, item in mapping(name, value).items()}
    for key in entries:
        if key not in keys:
            raise refuse(f"A key of {name}", key, f"use {', '.join(keys)}.")
    return entries


def sequence(name: str, value: object) -> list[Any]:
    if unset(value):
        return []
    if isinstance(value, (str, bytes)) or not isinstance(value, Sequence):
        raise refuse(name, value, "give a list.")
    return list(value)


def word_list(name: str, value: object) -> list[Any]:
    """A list, or the text that `-e name=one,two` gives."""
    if isinstance(value, str):
        return [word.strip("'\"") for word in trimmed(value).strip("[]").replace(",", " ").split()]
    return sequence(name, value)


def choices(name: str, value: object, known: Sequence[str]) -> list[str]:
    return [choice(name, word, known) for word in word_list(name, value)]


def first_few(names: Sequence[str], shown: int) -> str:
    """Join the first names, and count the rest: "a, b and 3 more"."""
    rest = f" and {len(names) - shown} more" if len(names) > shown else ""
    return ", ".join(names[:shown]) + rest


def plural(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
