"""Observe what Apptainer needs, and run a container as an ordinary user."""

from __future__ import annotations

import glob
import os
import shutil
import tempfile
from collections.abc import Mapping

from .. import checks, values
from ..build import settings
from ..checks import CheckResult
from ..errors import Fault
from ..system import check_records, files, host, managed, process
from ..system.model import System
from .model import ContainersFacts

COMMAND, SYSTEM_COMMAND = "/usr/local/bin/apptainer", "/usr/bin/apptainer"
PROFILE = "/etc/apparmor.d/gpunode-apptainer"
RECORD, USER, SECONDS = "proof-containers", "nobody", 300


def restricts_namespaces() -> bool:
    return files.read_stripped("/proc/sys/kernel/apparmor_restrict_unprivileged_userns") == "1"


def gather(prefix: object, systems: Mapping[str, System]) -> dict[str, ContainersFacts]:
    is_foreign = os.path.exists(COMMAND) and not managed.HEADER.search(files.read_stripped(COMMAND))
    facts = ContainersFacts(
        prefix=settings.prefix_of(prefix, True, ""),
        machine=os.uname().machine,
        has_apptainer=is_foreign or os.path.exists(SYSTEM_COMMAND),
        system_packages=host.for_this_system(systems).get("packages", []),
        restricts_namespaces=restricts_namespaces(),
        files=files.observe_files([PROFILE] if is_foreign else [PROFILE, COMMAND]),
        folders=files.observe_folders(map(os.path.dirname, (COMMAND, PROFILE))),
    )
    return {"containers": facts}


def try_container() -> list[CheckResult]:
    """Build and run a test container. It bind-mounts the host's programs, so nothing is downloaded."""
    borrowed = list(filter(os.path.exists, ("/usr", "/bin", "/lib", "/lib64")))
    options = ["--no-home", "--pwd=/", f"--bind={','.join(borrowed)}"]
    if glob.glob("/dev/nvidia[0-9]*"):
        options.append("--nv")
    with tempfile.TemporaryDirectory() as folder:
        shutil.chown(folder, USER)

        def apptainer(*words: str) -> process.Outcome:
            environment = {"HOME": folder, "APPTAINER_CONFIGDIR": folder, "APPTAINER_CACHEDIR": folder}
            return process.run(["apptainer", "--quiet", *words], SECONDS, user=USER, env=environment)

        process.run(["mkdir", "-p", *(f"{folder}/root{path}" for path in (*borrowed, "/etc"))], user=USER)
        built = apptainer("build", f"{folder}/test.sif", f"{folder}/root")
        ran = apptainer("exec", *options, f"{folder}/test.sif", "printenv", "APPTAINER_NAME") if built.ok else built
    if ran.stdout.strip() != "test.sif":
        fix = "Users need user namespaces: see the sysctls user.max_user_namespaces and unprivileged_userns_clone."
        raise Fault(f"The user {USER} could not run a container.", fix, ran.text)
    return [checks.passed(f"the user {USER} built an image file and ran a container from it, without root")]


def check(force: object) -> dict[str, object]:
    if os.path.exists(PROFILE) and restricts_namespaces():
        process.run(["apparmor_parser", "--replace", PROFILE])
    version = process.run(["apptainer", "--version"]).stdout.strip()
    fingerprint = managed.digest([version, os.uname().release, files.read(PROFILE), restricts_namespaces()])
    return {
        "checks": check_records.run_once(RECORD, fingerprint, values.flag("gpunode_force_proof", force), try_container)
    }
