"""The Slurm that the collection has built: which build is in use, and the links through which users find it."""

from __future__ import annotations

import glob
import os

from ..system import files, records

RECORD = "slurm-build"
# Root runs these programs, so they are not under gpunode_prefix, which may belong to a user or be on NFS.
PREFIX = "/opt/gpunode-slurm"
# For each folder of the build, where its files are linked. Enterprise Linux's sudo does not search /usr/local/bin.
LINKED = {
    "bin": ("/usr/local/bin", "/usr/bin"),
    "sbin": ("/usr/local/sbin",),
    **{f"share/man/man{section}": (f"/usr/local/share/man/man{section}",) for section in (1, 5, 8)},
}


def in_use() -> dict[str, str]:
    """Return its `prefix` and `config_dir`, or nothing if the host uses another Slurm."""
    return dict(records.load(RECORD).get("in_use", {}))


def use(build: dict[str, str]) -> None:
    """The record is world-readable, because the command gpunode finds Slurm through it."""
    records.save(RECORD, records.FOLDER, 0o644, in_use=build)


def wrong_links(prefix: str | None) -> dict[str, str | None]:
    """Return the target that each link should have instead, or None for a link to remove. Other files are kept."""
    wrong: dict[str, str | None] = {}
    for own, folder in ((own, folder) for own, folders in LINKED.items() for folder in folders):
        present = {path: os.readlink(path) for path in glob.glob(f"{folder}/*") if os.path.islink(path)}
        ours = {path: target for path, target in present.items() if target.startswith(f"{PREFIX}/")}
        wanted = {f"{folder}/{os.path.basename(path)}": path for path in glob.glob(f"{prefix}/{own}/*") if prefix}
        free = [path for path in wanted if not os.path.lexists(path)]
        wrong.update({path: wanted.get(path) for path in (*ours, *free) if ours.get(path) != wanted.get(path)})
    return wrong


def update_links(prefix: str | None) -> bool:
    """Each link is replaced in one step, because running jobs call these commands."""
    wrong = wrong_links(prefix)
    for path, target in wrong.items():
        if target:
            os.makedirs(os.path.dirname(path), exist_ok=True)
            files.link(path, target)
        else:
            os.unlink(path)
    return bool(wrong)
