"""The timer and the playbook backup.yml run this to make an archive. It prints the archive's path."""

from __future__ import annotations

import fcntl
import os
import tempfile
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ...errors import Refusal
from ...slurm import archive, paths
from ...slurm.client import Slurm
from ...system import disks, network, records, removal
from ..backup import contents, outcome
from ..monitor import state
from ..shared import cli

SPARE_BYTES = 8 << 20


def prepare_folder(folder: str, earlier: list[Path]) -> None:
    """A missing parent folder is not created, because it may be a disk that is not mounted."""
    Path(folder).mkdir(0o700, parents=folder == paths.BACKUPS, exist_ok=True)
    info = os.stat(folder)
    if info.st_uid != os.geteuid() or info.st_mode & 0o022:
        raise Refusal(f"Users other than root can write to {folder}. Make it private to root, or set backup_host_dir.")
    for path in archive.unfinished(folder):
        removal.delete(path)
    # A backup must not take the last room from slurmctld, which would then lose jobs.
    if not disks.has_room(folder, SPARE_BYTES + 3 * sum(path.stat().st_size for path in earlier[-1:])):
        raise Refusal(f"The disk of {folder} is too full. Make room there, or set backup_host_dir.")


def make(slurm: Slurm, folder: str, keep: int, munge_key: str) -> Path:
    """Old archives are deleted only when the new one is complete, and has been read back."""
    if records.load(archive.RESTORE_RECORD, records.FOLDER):
        raise Refusal("A restore of this host has not finished. Run restore.yml again.")
    earlier = archive.by_host(folder).get(network.short_hostname(), [])
    prepare_folder(folder, earlier)
    with tempfile.TemporaryDirectory(prefix=archive.UNFINISHED, dir=folder) as scratch:
        content, packed = Path(scratch, "content"), f"{scratch}/archive"
        server = contents.gather(slurm, munge_key, content)
        archive.write(packed, server, content)
        archive.read(packed)
        made = Path(folder, archive.name_for(server))
        os.replace(packed, made)
    for path in [path for path in reversed(earlier) if path != made][keep - 1 :]:
        path.unlink()
    return made


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--folder", default=paths.BACKUPS)
    parser.add_argument("--keep", type=int, default=7)
    parser.add_argument("--munge-key", default="/etc/munge/munge.key")


def run(asked: Namespace) -> None:
    cli.act_as_root()
    state.make_folder()
    lock = os.open(f"{records.MONITOR_FOLDER}/backup.lock", os.O_WRONLY | os.O_CREAT, 0o600)
    fcntl.flock(lock, fcntl.LOCK_EX)
    with outcome.recorded(lock):
        made = make(Slurm.find(), os.path.abspath(asked.folder), max(1, asked.keep), asked.munge_key)
    cli.show(asked, {"archive": str(made)}, [str(made)])
