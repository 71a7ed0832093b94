"""Start two ranks, with mpiexec or through the host's Slurm."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Callable, Sequence
from functools import partial

from .. import values
from ..system import network, process
from .model import SlurmPlace

SECONDS = 240
# Long enough for training on a busy or emulated CPU.
TRAINING_SECONDS = 900
# The options of mpiexec. The recipe of the Chainer environment has them too, so a change rebuilds that layer.
TWO_RANKS = ("--allow-run-as-root", "--oversubscribe", "--bind-to", "none", "-n", "2")
BUSY = re.compile(r"nodes are busy|Immediate execution impossible|Job violates|not available now")
DENIED = re.compile(r"permission denied|invalid account|invalid qos|invalid partition|No partition", re.IGNORECASE)


class UnavailableError(Exception):
    """Slurm cannot run the test job now, for a reason that has nothing to do with MPI."""


def environment() -> dict[str, str]:
    """An environment with no MPI settings, because the programs must find their MPI library without help."""
    return {"PATH": process.search_path(), "HOME": os.path.expanduser("~")}


def mpiexec(mpi: str, program: Sequence[str], seconds: int) -> process.Outcome:
    # Otherwise Open MPI 4.1 needs a network interface besides the loopback, which an image build may lack.
    local = {"OMPI_MCA_oob_tcp_if_include": "lo"} if os.path.exists(f"{mpi}/bin/orted") else {}
    return process.run([f"{mpi}/bin/mpiexec", *TWO_RANKS, *program], seconds, env={**environment(), **local})


class Srun:
    def __init__(self, slurm: SlurmPlace) -> None:
        prefix = values.optional_path("slurm_single_node_prefix", slurm.get("prefix"))
        config = values.optional_path("slurm_single_node_config_dir", slurm.get("config_dir"))
        self.program = shutil.which("srun", path=f"{prefix}/bin" if prefix else process.search_path())
        self.env = environment()
        conf = f"{config}/slurm.conf" if config else os.environ.get("SLURM_CONF")
        if conf:
            self.env["SLURM_CONF"] = conf

    def has_pmix(self) -> bool | None:
        """Whether Slurm has a PMIx plugin, or None if srun is missing or fails."""
        said = process.run([self.program, "--mpi=list"], 20, env=self.env) if self.program else None
        return bool(re.search(r"\bpmix_v\d", said.text)) if said and said.ok else None

    def placement(self) -> list[str]:
        """Ask for this host if it is a node, because no other may have the install, and for a GPU if there is one."""
        sinfo = f"{os.path.dirname(self.program or '')}/sinfo"
        said = process.run([sinfo, "--Node", "--noheader", "--format=%N %G"], 30, env=self.env)
        if not said.ok:
            raise UnavailableError(f"Slurm does not answer: {said.text}")
        nodes = dict(line.split()[:2] for line in said.stdout.splitlines())
        here = [name for name in nodes if name.lower() == network.short_hostname().lower()]
        has_gpu = any("gpu" in nodes[name] for name in here or nodes)
        return [*(f"--nodelist={name}" for name in here), *(["--gpus=1"] if has_gpu else [])]

    def run(self, program: Sequence[str], seconds: int) -> process.Outcome:
        options = [
            "--mpi=pmix",
            "--nodes=1",
            "--ntasks=2",
            "--overcommit",
            "--immediate=20",
            f"--time={seconds // 60 + 1}",
        ]
        argv = [self.program or "srun", *options, "--job-name=gpunode-proof", *self.placement(), *program]
        done = process.run(argv, seconds, env=self.env)
        refused = re.search(r"Unable to allocate resources: .*", done.stderr)
        if refused and (BUSY.search(done.stderr) or DENIED.search(refused[0])):
            raise UnavailableError(refused[0])
        return done


def starters(
    mpi: str, slurm_pmix: bool | None, slurm: SlurmPlace, seconds: int = SECONDS
) -> dict[str, Callable[[Sequence[str]], process.Outcome]]:
    srun = {"srun": partial(Srun(slurm).run, seconds=seconds)} if slurm_pmix else {}
    return {"mpiexec": partial(mpiexec, mpi, seconds=seconds), **srun}
