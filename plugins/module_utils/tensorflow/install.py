"""Install the wheel with pip. If the destination has packages, the wheel is first tested in a scratch folder."""

from __future__ import annotations

import glob
import os
import re
import shutil
import socket
import tempfile

from .. import checks
from ..build import archives, fetch
from ..build.model import Packages, Proof
from ..errors import Refusal
from ..hardware import gpus
from ..mpi import pythons
from ..system import check_records, files, host, managed, process
from ..toolchain.proof import located
from . import libraries, proof
from .model import InstallPlan
from .releases import CONSTRAINTS
from .request import ROLE

# These projects all install the folder tensorflow, and so overwrite each other.
CONFLICTING = re.compile(
    r"((?:intel_)?tensorflow(?:_cpu|_gpu|_rocm|_aarch64|_cpu_aws)?|tf_nightly(?:_cpu|_gpu)?)-.*-info"
)


class Place:
    def __init__(self, planned: InstallPlan, built: Packages) -> None:
        self.planned, self.how, self.path = planned, planned["how"], planned["path"]
        self.folder = built[planned["package"]]["path"]
        self.base = located(planned["python"], built)["program"]
        self.python = f"{self.path}/bin/python" if self.how == "venv" else self.base
        account = None if self.how == "user" else host.owner_to_act_as(self.path)
        self.user = account.pw_name if account else None
        self.env = {"HOME": account.pw_dir if account else os.path.expanduser("~")}

    def site(self) -> str | None:
        if self.how == "target":
            return str(self.path)
        if not os.path.exists(self.python):
            return None
        found = pythons.describe(self.python, f"{ROLE}_path")
        return found["site"] if self.how == "venv" else found["user_site"]

    def holds_wheel(self, site: str | None) -> bool:
        ours = any(url.startswith(f"file://{self.folder}/") for url in pythons.origins(site, "tensorflow*"))
        return ours and os.path.exists(f"{site}/tensorflow/__init__.py")

    def file(self, pattern: str) -> str:
        return glob.glob(f"{glob.escape(self.folder)}/{pattern}.whl")[0]

    def run(self, *argv: str) -> None:
        own = {name: value for name, value in os.environ.items() if name.startswith("PIP_")}
        # Python 3.11 and later of a distribution refuse even --user without this.
        fixed = {"PIP_BREAK_SYSTEM_PACKAGES": "1", "PIP_DISABLE_PIP_VERSION_CHECK": "1", "PIP_NO_INPUT": "1"}
        done = process.run(argv, 3600, user=self.user, env={**fetch.network_environment(), **own, **fixed, **self.env})
        if not done.ok:
            said = "\n".join((done.stderr or done.text).splitlines()[-8:])
            fix = f"Without a package index, run offline.yml, or name a folder of wheels in {ROLE}_wheelhouse."
            raise Refusal(
                f"The wheel in {self.folder} is kept, but could not be installed with its dependencies. {fix}\n{said}"
            )

    def pip(self, *arguments: str) -> None:
        self.run(self.python, f"{self.file('pip-*')}/pip", *arguments)

    def install(self, *options: str) -> None:
        wheelhouse = self.planned["wheelhouse"]
        offline = ["--no-index", f"--find-links={wheelhouse}"] if wheelhouse else []
        wheel = self.file("tensorflow*") + self.planned["extra"]
        self.pip("install", "--no-cache-dir", f"--constraint={self.folder}/{CONSTRAINTS}", *offline, *options, wheel)

    def missing_links(self, site: str | None) -> list[str]:
        return libraries.missing_links(site) if site and self.planned["extra"] else []

    def link(self, site: str) -> None:
        if self.missing_links(site):
            self.run("ln", "--symbolic", "--force", *self.missing_links(site), f"{site}/tensorflow")

    def prove(self, site: str, by_path: bool) -> list[checks.CheckResult]:
        # With --user, pip leaves out the wheels that the system has, so those may be in another folder.
        libraries.check(site, self.user, bool(self.planned["extra"]) and self.how != "user")
        env = {**self.env, "PYTHONPATH": site} if by_path else self.env
        return proof.multiply(self.python, site, self.planned, self.user, env)

    def try_in_scratch_folder(self, site: str) -> None:
        scratch = tempfile.mkdtemp(prefix=".gpunode-", dir=files.nearest_existing(site))
        try:
            if self.user:
                shutil.chown(scratch, self.user)
            self.install(f"--target={scratch}", "--no-compile")
            self.link(scratch)
            self.prove(scratch, True)
        except Refusal as refusal:
            raise Refusal(f"{refusal}\n{site} is as it was before this run.") from refusal
        finally:
            archives.remove(scratch)

    def replace(self) -> None:
        if self.how == "venv" and not os.path.exists(self.python):
            self.run(self.base, "-m", "venv", "--without-pip", self.path)
            self.pip("install", "--no-index", "--no-cache-dir", self.file("pip-*"))
        site = str(self.site())
        present = [name for name in (os.listdir(site) if os.path.isdir(site) else []) if name.endswith("-info")]
        if any(not name.startswith("pip-") for name in present):
            self.try_in_scratch_folder(site)
        conflicts = [found for found in map(CONFLICTING.fullmatch, present) if found]
        if self.how == "target":
            for conflict in conflicts:
                archives.remove(f"{site}/{conflict[0]}")
        elif conflicts:
            self.pip("uninstall", "--yes", *(conflict[1] for conflict in conflicts))
        self.install(*{"user": ["--user"], "target": [f"--target={site}", "--upgrade"]}.get(self.how, []))


def converge(
    planned: InstallPlan,
    built: Packages,
    check_mode: bool,
    wheelhouse: str | None = None,
    force: bool = False,
    prove_only: bool = False,
) -> Proof:
    place = Place({**planned, "wheelhouse": wheelhouse or planned["wheelhouse"]}, built)
    found_site = place.site()
    replaces, links = not place.holds_wheel(found_site), bool(place.missing_links(found_site)) and not prove_only
    changed = replaces or links
    if check_mode:
        return {"changed": changed}
    if replaces and prove_only:
        raise Refusal("TensorFlow is not installed as these variables describe. Run playbooks/tensorflow.yml.")
    if replaces:
        place.replace()
    site = str(place.site())
    if changed:
        place.link(site)
    fingerprint = managed.digest([place.folder, site, sorted(os.listdir(site)), gpus.state(), proof.PROGRAM])
    name, force = f"proof-{planned['package']}-{socket.gethostname()}", changed or force
    found = check_records.run_once(
        name, fingerprint, force, lambda: place.prove(site, place.how == "target"), f"{planned['prefix']}/var"
    )
    return {"checks": found, "changed": changed, "python": place.python}
