"""Put a munge key in place, and run munged on it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from ..system import services
from . import facts
from . import key as keys


def key_path(prefix: object) -> str:
    return facts.gather(prefix, [])["paths"]["key-file"]


def install_key(prefix: object, key: object, key_from_file: Sequence[str], backup: bool) -> Mapping[str, object]:
    return keys.install(key_path(prefix), keys.given_key(key, key_from_file), backup)


def start(prefix: object) -> Mapping[str, object]:
    return services.start([facts.service(facts.gather(prefix, []))])


def stage(prefix: object, key: object, key_from_file: Sequence[str]) -> Mapping[str, object]:
    """Put the next key beside the one in use."""
    return keys.stage(key_path(prefix), keys.given_key(key, key_from_file))


def switch(prefix: object) -> Mapping[str, object]:
    path = key_path(prefix)
    keys.install(path, keys.read(f"{path}.next"), backup=True)
    return start(prefix)
