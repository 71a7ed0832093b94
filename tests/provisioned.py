"""Made-up facts for the roles nvidia_driver, ofed and gpudirect. The defaults describe a fresh Debian 12 server."""

from pathlib import Path

import yaml

KERNEL = "6.1.0-40-amd64"
SYSTEMS = {
    "debian 12": {"id": "debian", "version": "12", "codename": "bookworm"},
    "debian 13": {"id": "debian", "version": "13", "codename": "trixie"},
    "ubuntu 24.04": {"id": "ubuntu", "version": "24.04", "codename": "noble"},
    "rhel 9": {"id": "rhel", "version": "9", "codename": ""},
    "ubuntu 26.04": {"id": "ubuntu", "version": "26.04", "codename": "resolute"},
    "rhel 10": {"id": "rhel", "version": "10", "codename": ""},
    "sles 15": {"id": "sles", "version": "15", "codename": ""},
}


def table(role):
    return yaml.safe_load((Path(__file__).parents[1] / f"roles/{role}/vars/main.yml").read_text())[f"__{role}_systems"]


def host(system="debian 12", **more):
    return {
        "system": SYSTEMS[system],
        "architecture": "x86_64",
        "manager": "dnf" if system.startswith("rhel") else "apt",
        "container": False,
        "systemd": True,
        "jobs": False,
        "boot": "first",
        "kernel": KERNEL,
        "kernels": [{"release": KERNEL, "headers": False}],
        "secure_boot": None,
        "installed": {},
        "offered": None,
        "sources": [],
        "files": {},
        "folders": {},
        "units": {},
        "prefix": "/opt/gpunode",
        **more,
    }


def written(planned):
    """The files of a plan, as the next run would gather them."""
    files = planned["settings"]["files"]
    return {file["path"]: {"content": file["content"], "owner": "root", "mode": file["mode"]} for file in files}


def says(planned):
    return " | ".join(planned["changes"])
