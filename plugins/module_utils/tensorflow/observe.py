"""Observe GPUs, memory, disks, tools, and the place that TensorFlow is to be installed in."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence

from .. import values, versions
from ..build import machine, settings, store
from ..hardware import gpus
from ..mpi import pythons
from ..system import disks, files, process
from ..toolchain import observe as toolchain
from . import request
from .model import Folders, TensorFlowFacts
from .request import ROLE, Request

TOOLS = ("gcc", "clang", "python", "bazel", "patchelf", "cuda", "cudnn")
ENOUGH_MIB = 40 * 1024


def disk_fault(folder: str, mounts: str) -> str | None:
    """Why Bazel's output cannot go here, or None. Bazel's locks and links need a local disk that allows executables."""
    path = os.path.realpath(files.nearest_existing(folder))
    kind, options = disks.mount_of(path, mounts)
    if disks.NETWORK.fullmatch(kind):
        return f"that is on {kind}, where Bazel does not work. Name a folder on a local disk."
    if "noexec" in options.split(",") or not os.access(path, os.W_OK):
        return "that folder is not writable, or is mounted noexec. Name another folder."
    return None


def room_mib(folder: str) -> int:
    """The free space. If that is short, add what an interrupted build has used, which is slow to measure."""
    free = machine.free_disk_mib(folder)
    return free if free >= ENOUGH_MIB else free + machine.used_disk_mib(folder)


def output_folder(usual: Sequence[str], mounts: str) -> str:
    """Choose the usable folder with the most room, but prefer an existing one, so that a build can resume."""
    usable = [folder for folder in usual if not disk_fault(folder, mounts)]
    in_use = [folder for folder in usable if os.path.isdir(folder) and os.stat(folder).st_uid == os.geteuid()]
    return max(in_use or usable, key=lambda folder: min(room_mib(folder), ENOUGH_MIB), default=usual[0])


def find_folders(asked: Request, variables: values.Variables, mounts: str) -> Folders:
    home = os.path.expanduser("~")
    shared = settings.for_current_user(values.mapping("shared", variables.get("shared")))
    named = {key: settings.optional_folder(f"{ROLE}_{key}", variables.get(key), home) for key in request.FOLDERS}
    for key in ("wheelhouse", "distdir"):
        if named[key] and not os.path.isdir(str(named[key])):
            raise values.refuse(f"{ROLE}_{key}", named[key], "the host has no such folder. Correct it, or unset it.")
    if named["path"] and asked.install == "user":
        raise values.refuse(f"{ROLE}_path", named["path"], f"with {ROLE}_install: user, no path is used. Unset it.")
    usual = [f"{shared.scratch}/bazel", *(f"{folder}/gpunode-bazel-{os.geteuid()}" for folder in ("/var/tmp", "/tmp"))]
    mirror = shared.mirror if shared.mirror and shared.mirror.startswith("/") else None
    from_controller = f"{shared.cache}/bazel-distdir"
    return {
        "wheelhouse": named["wheelhouse"],
        "disk_cache": named["disk_cache"],
        "path": named["path"] or f"{shared.prefix}/{'envs' if asked.install == 'venv' else 'lib'}/{asked.name}",
        "output_dir": named["output_dir"] or output_folder(usual, mounts),
        "repository_cache": named["repository_cache"] or f"{shared.cache}/bazel-repositories",
        "from_controller": from_controller,
        "gathered_wheels": f"{shared.cache}/wheels",
        "distdirs": [folder for folder in (named["distdir"], mirror, from_controller) if folder],
    }


def environment_python(asked: Request, path: str) -> str:
    """The Python version of an existing virtual environment, which the wheel must match; empty if there is none."""
    if asked.install == "user":
        return ""
    if not os.access(files.nearest_existing(path), os.W_OK) or os.path.isfile(path):
        raise values.refuse(f"{ROLE}_path", path, "that is not a folder that you can write in. Name another.")
    if asked.install == "venv" and os.path.exists(f"{path}/pyvenv.cfg"):
        return versions.series(".".join(map(str, pythons.describe(path, f"{ROLE}_path")["version"])))
    if asked.install == "venv" and os.path.isdir(path) and os.listdir(path):
        raise values.refuse(f"{ROLE}_path", path, "that is neither a virtual environment nor empty. Name another.")
    return ""


def slurm_fault(srun: str | None, options: Sequence[str], env: Mapping[str, str]) -> str | None:
    if not srun:
        return "the host has no srun. Load Slurm's module, or unset it."
    said = process.run([srun, "--test-only", *options, "true"], env=env)
    return None if said.ok else f"Slurm would not run that job. Correct the options:\n{said.text}"


def observe(variables: values.Variables) -> TensorFlowFacts:
    asked, mounts = request.read(variables), files.read_stripped("/proc/self/mounts")
    folders = find_folders(asked, variables, mounts)
    tools = toolchain.observe(
        asked.tools, TOOLS, values.mapping("shared", variables.get("shared")).get("gpunode_prefix")
    )
    seen = gpus.observe(None, 60)
    env = {name: os.environ[name] for name in ("SLURM_CONF",) if name in os.environ}
    found = {gpu["compute_capability"] for gpu in seen["gpus"] if gpu["compute_capability"]}
    in_use = store.link_target(f"{tools['prefix']}/pkg/{asked.name}/current")
    return {
        "toolchain": tools,
        "folders": folders,
        "environment": environment_python(asked, folders["path"]),
        "built_version": os.path.basename(in_use).rpartition("-")[0] if in_use else None,
        "output_fault": disk_fault(folders["output_dir"], mounts),
        "output_room_mib": room_mib(folders["output_dir"]),
        "memory_mib": machine.total_memory_mib(),
        "avx": "avx" in machine.instruction_sets(),
        "has_xxd": any(os.path.exists(f"{folder}/xxd") for folder in ("/usr/bin", "/bin")),
        "has_gpu": seen["status"] != "no_gpu",
        "capabilities": sorted(found, key=versions.numbers),
        "slurm_fault": None if asked.slurm is None else slurm_fault(tools["programs"]["srun"], asked.slurm, env),
        "env": env,
    }
