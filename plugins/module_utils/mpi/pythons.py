"""Observe the Python environments that the user names, and put mpi4py into them."""

from __future__ import annotations

import glob
import json
import os
import shutil
from collections.abc import Sequence
from urllib.parse import unquote

from .. import values
from ..build.model import Packages
from ..errors import Refusal
from ..system import files, host, process
from .model import BoundPython, Python

DESCRIBE = """
import importlib.util, json, os, site, sys, sysconfig
spec = importlib.util.find_spec("mpi4py")
print(json.dumps({
    "version": sys.version_info[:2],
    "base": os.path.realpath(getattr(sys, "_base_executable", "") or sys.executable),
    "abi": sysconfig.get_config_var("SOABI"),
    "headers": os.path.exists(os.path.join(sysconfig.get_config_var("INCLUDEPY") or "", "Python.h")),
    "prefix": sys.prefix,
    "virtual": sys.prefix != sys.base_prefix,
    "site": sysconfig.get_path("platlib"),
    "user_site": site.getusersitepackages(),
    "mpi4py_site": spec and spec.origin and os.path.dirname(os.path.dirname(spec.origin)),
}))
"""


def interpreter(name: str, variable: str) -> str:
    path = os.path.expanduser(name)
    if os.path.isdir(path):
        path = f"{path.rstrip('/')}/bin/python3"
    found = shutil.which(path, path=process.search_path())
    if not found:
        fix = "the host has no such interpreter or virtual environment. Create it first, or correct the path."
        raise values.refuse(variable, name, fix)
    return os.path.abspath(found)


def owner_of(python: str) -> tuple[str | None, dict[str, str]]:
    """The user to run this Python as (None for the current user), and its environment variables."""
    account = host.owner_to_act_as(os.path.dirname(python))
    env = {"HOME": account.pw_dir if account else os.path.expanduser("~"), "PIP_CONFIG_FILE": os.devnull}
    return account.pw_name if account else None, env


def run_as_owner(python: str, *arguments: str) -> process.Outcome:
    user, env = owner_of(python)
    return process.run([python, *arguments], 600, user=user, env=env)


def describe(name: str, variable: str = "openmpi_cuda_pythons") -> Python:
    python = interpreter(name, variable)
    said = run_as_owner(python, "-c", DESCRIBE)
    try:
        found: Python = json.loads(said.stdout.splitlines()[-1])
    except (ValueError, IndexError) as error:
        raise values.refuse(variable, name, f"it does not run as Python 3:\n{said.text}") from error
    writable = os.access(files.nearest_existing(found["site"]), os.W_OK)
    if found["version"] < [3, 8]:
        raise values.refuse(variable, name, "it is older than Python 3.8. Name a newer one.")
    if found["virtual"] and not writable:
        raise values.refuse(variable, name, f"you cannot write in {found['site']}. Run as its owner.")
    return {**found, "python": python, "target": found["site"] if writable else found["user_site"]}


def origins(site: str | None, project: str = "mpi4py") -> list[str]:
    """The URLs of the wheels that pip installed the project from, in this site-packages folder."""
    found = []
    for path in glob.glob(f"{glob.escape(site)}/{project}-*.dist-info/direct_url.json") if site else []:
        with open(path, encoding="utf-8") as record:
            found.append(unquote(json.load(record)["url"]))
    return found


def install(python: Python, folder: str) -> None:
    # A copy elsewhere, such as the distribution's, is shadowed rather than removed.
    replace = "--force-reinstall" if python["mpi4py_site"] == python["target"] else "--ignore-installed"
    done = run_as_owner(
        *(python["python"], f"{folder}/pip", "install", replace, "--no-index", "--no-deps", "--no-cache-dir"),
        *("--break-system-packages", "--disable-pip-version-check"),
        *([] if python["target"] == python["site"] else ["--user"]),
        *glob.glob(f"{glob.escape(folder)}/*.whl"),
    )
    if not done.ok:
        raise Refusal(f"mpi4py could not be installed for {python['python']}:\n{done.text}")


def bind(pythons: Sequence[BoundPython], built: Packages, check_mode: bool) -> dict[str, object]:
    changed = []
    for python in pythons:
        folder = built[python["package"]]["path"]
        if not any(url.startswith(f"file://{folder}/") for url in origins(python["mpi4py_site"])):
            changed.append(python["python"])
            if not check_mode:
                install(python, folder)
    return {"changed": bool(changed), "installed": changed}
