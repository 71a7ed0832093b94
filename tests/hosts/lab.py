"""For tests of a lab: an SSH key, an inventory, Apptainer and PyTorch. `python -m hosts.lab` prints variables."""

import json

from . import images, sources
from .toolchain import locked

# The image is empty, so the host's programs are bind-mounted into it.
BORROW = "export APPTAINER_BIND=/usr,/bin,/lib,/lib64,/etc/alternatives,/etc/ld.so.cache"
BUILD_IMAGE = (
    "mkdir -p image/etc/alternatives image/usr image/bin image/lib image/lib64; head -1 /etc/passwd >image/etc/passwd;"
    " apptainer --quiet build --force x.sif image"
)
PYTORCH = "/usr/local/pytorch"


def pytorch():
    """From conda-forge, because Debian builds PyTorch without libuv, which torchrun needs."""
    packages = ["--channel", "conda-forge", "pytorch=2.*=cpu_generic*", "numpy", "python=3.12"]
    create = ["micromamba", "create", "--quiet", "--yes", "--relocate-prefix", PYTORCH, *packages, "--prefix"]
    return images.cached("pytorch", packages, lambda folder: images.run(*create, folder / "env")) / "env"


def public_key():
    return images.ssh_key().with_suffix(".pub").read_text()


def downloads():
    return str(sources.downloads(records=locked(apptainer="1")))


def inventory(path, *hosts, names=None, nodes=None, down=()):
    """Write a cluster's inventory, and return its path. The first host is the controller.

    `names` are the inventory names, by default the hostnames. `nodes` names the hosts that run jobs, by default all
    of them. SSH fails for the hosts that `down` names.
    """
    names = names or [each.hostname for each in hosts]
    lines = []
    for name, host in zip(names, hosts, strict=True):
        line = host.inventory.read_text().splitlines()[1].replace("instance", f"{name} ansible_host=instance", 1)
        lines.append(f"{line} ansible_ssh_executable=false" if name in down else line)
    path.write_text("\n".join([*lines, "[slurm_controller]", names[0], "[slurm_nodes]", *(nodes or names)]))
    return path


if __name__ == "__main__":
    print(json.dumps({"gpunode_downloads": downloads()}))
