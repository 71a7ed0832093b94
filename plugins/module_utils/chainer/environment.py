"""Point a virtual environment at the layers, and restore its previous state if the training check then fails.

The layers are listed in one .pth file, so a switch is one rename and the user's own packages are never touched.
"""

from __future__ import annotations

import contextlib
import glob
import os
import shutil
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from ..build.model import Packages, Proof
from ..errors import Refusal
from ..mpi import pythons
from ..mpi.model import SlurmPlace
from ..system import files, host, isolated, process
from . import proof
from .model import Environment

PTH = "gpunode-chainermn.pth"
PIP = '#!/bin/sh\nexec "$(dirname "$0")/python" -m pip "$@"\n'


def site_of(path: str) -> Path | None:
    return next(map(Path, glob.glob(f"{glob.escape(path)}/lib/python3*/site-packages")), None)


def create(path: str, python: str) -> None:
    """Create it without pip, because a distribution's Python may lack ensurepip. A layer provides pip."""
    done = process.run([python, "-m", "venv", "--without-pip", path])
    if not done.ok:
        raise Refusal(f"{python} cannot make a virtual environment in {path}. Install its venv module:\n{done.text}")
    files.write(f"{path}/bin/pip", PIP.encode(), 0o755)


def discard(path: str, keep_folder: bool) -> None:
    """Remove a new environment. A folder that somebody had made for it stays, with its owner and mode."""
    for entry in list(Path(path).iterdir()):
        if entry.is_symlink() or entry.is_file():
            entry.unlink()
        else:
            shutil.rmtree(entry)
    if not keep_folder:
        os.rmdir(path)


def as_owner(path: str, work: Callable[[], None]) -> None:
    """Run `work` as the owner of `path`, so that root never follows symbolic links that a user controls."""
    owner = host.owner_to_act_as(path)

    def attempt() -> dict[str, object]:
        work()
        return {}

    found = isolated.call(attempt, owner.pw_name if owner else None, 600)
    if found:
        raise Refusal(f"{path} could not be changed: {found['error']}")


def switch(site: Path, content: str, conflicts: list[str], aside: Path) -> None:
    files.write(str(site / PTH), content.encode(), 0o644)
    for name in conflicts:
        aside.mkdir(parents=True, exist_ok=True)
        (site / name).rename(aside / name)


def switch_back(site: Path, previous: str | None, aside: Path) -> None:
    for entry in list(aside.glob("*")):
        entry.rename(site / entry.name)
    with contextlib.suppress(OSError):
        os.removedirs(aside)
    if previous is None:
        (site / PTH).unlink(missing_ok=True)
    else:
        files.write(str(site / PTH), previous.encode(), 0o644)


def converge(environment: Environment, built: Packages, slurm: SlurmPlace, prove_only: bool, check_mode: bool) -> Proof:
    path, site = environment["path"], site_of(environment["path"])
    content = "".join(f"{built[layer]['path']}/site\n" for layer in environment["layers"])
    previous = files.read(site / PTH) if site else None
    # The role openmpi_cuda may have installed this same mpi4py wheel. Keep it, or each run would reinstall it.
    same_wheel = site and any(f"{built[environment['wheel']]['path']}/" in url for url in pythons.origins(str(site)))
    conflicts = [name for name in environment["conflicts"] if not (same_wheel and name.startswith("mpi4py"))]
    changed = content != previous or bool(conflicts)
    if check_mode:
        return {"changed": changed}
    if changed and prove_only:
        raise Refusal(f"{path} is not the environment that these variables describe. Run playbooks/chainermn.yml.")
    if not changed:
        return proof.prove(environment, built, slurm, prove_only)
    aside = Path(path, "gpunode-replaced", time.strftime("%Y%m%d-%H%M%S"))
    is_new, had_folder = site is None, os.path.isdir(path)
    if site is None:
        create(path, environment["python"])
        site = site_of(path) or Path(path)
    try:
        as_owner(path, partial(switch, site, content, conflicts, aside))
        found = proof.prove(environment, built, slurm, True)
    except Refusal as refusal:
        if is_new:
            discard(path, keep_folder=had_folder)
            raise
        as_owner(path, partial(switch_back, site, previous, aside))
        raise Refusal(f"{refusal}\n{path} is as it was before this run.") from refusal
    return {**found, "changed": True, "set_aside": str(aside) if conflicts else None}
