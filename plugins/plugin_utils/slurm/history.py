"""Compare a run's variables with those in the host's history, and restore earlier ones for a rollback."""

from __future__ import annotations

from collections.abc import Container, Mapping, Sequence

from ...module_utils import values
from ...module_utils.slurm.model import Applied, SlurmFacts
from ...module_utils.slurm.paths import ROLE
from .. import shipped
from . import differences
from .model import Settings, SharedConfig

# These variables control the run or locate Slurm, so the history does not store them.
RUN_OPTIONS = (
    *("force", "replace_config", "gpu_timeout", "gpu_count", "manage_munge"),
    *("prefix", "config_dir", "source", "version", "upgrade_wait"),
)
# The effect of these variables persists when a later run omits them.
PERSISTENT = ("accounting", "users", "memory_policy")


def recordable(variables: Mapping[str, object], settings: Settings) -> dict[str, object]:
    """The variables that differ from their defaults, with the content of the site's files and without secrets."""
    keys = {**settings["config"], **settings["node_config"]}
    given = {
        **variables,
        "config": {key: value and differences.shown(key, value) for key, value in keys.items()},
        "files": [{**file, "content": differences.without_secrets(file["content"])} for file in settings["files"]],
    }
    usual = shipped.short_defaults(ROLE)
    return {
        name: value
        for name, value in given.items()
        if name not in RUN_OPTIONS and not values.unset(value) and str(value) != str(usual[name])
    }


def dropped(history: Sequence[Applied], now: Container[str], named: Container[str]) -> list[str]:
    """Return the variables that the last run set and this run omits.

    `named` has the full names of all variables that the inventory or the command line sets, even to their default.
    """
    before = (name for name in (history[0]["variables"] if history else ()) if name not in PERSISTENT)
    return [f"{ROLE}_{name}" for name in before if name not in now and f"{ROLE}_{name}" not in named]


def restore(entry: Applied, variables: Mapping[str, object], secrets: Mapping[str, str]) -> dict[str, object]:
    """Return the variables of a history entry. Hidden values are filled in from `secrets`, the current settings."""
    earlier = {
        **shipped.short_defaults(ROLE),
        # An entry without a policy is from a release in which per_gpu was the default.
        "memory_policy": "per_gpu",
        **entry["variables"],
        **{name: variables[name] for name in RUN_OPTIONS if name in variables},
    }
    keys = values.mapping("config", earlier["config"]).items()
    if differences.HIDDEN in str(earlier["files"]):
        fix = "a file of that configuration held a secret, which the history does not keep. Restore it by hand."
        raise values.refuse(f"{ROLE}_files", "in the history", fix)
    return {
        **earlier,
        "config": {key: secrets.get(key.lower()) if value == differences.HIDDEN else value for key, value in keys},
    }


def new_entry(
    host: SlurmFacts, variables: dict[str, object], texts: Mapping[str, str], shared: SharedConfig
) -> Applied | None:
    slurm_conf = shared["slurm_conf_for_history"] or shared["slurm_conf"]
    files = {
        name: slurm_conf if name == "slurm.conf" else differences.without_secrets(text) for name, text in texts.items()
    }
    entry = Applied(time="", variables=variables, files=files)
    return None if host["history"] and {**host["history"][0], "time": ""} == entry else entry


def choose(host: SlurmFacts, steps_back: object, is_controller: bool) -> Applied:
    """Return the entry to roll back to. A compute node with a shorter history uses its oldest entry.

    A change that was interrupted is not in the history, and leaving it is the first step back.
    """
    entries, steps = host["history"], values.count("gpunode_rollback_steps", steps_back, 1)
    is_unfinished = host["checkpoint"] == "unfinished"
    earlier = max(len(entries) - 1 + is_unfinished, 0) if entries else 0
    if not entries or (is_controller and steps > earlier):
        fix = f"the history has only {values.plural(earlier, 'earlier configuration')}."
        raise values.refuse("gpunode_rollback_steps", steps, fix)
    return entries[min(steps - is_unfinished, len(entries) - 1)]
