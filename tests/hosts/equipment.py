"""Prepare a scenario's host before its role runs. Each function returns variables for that role."""

import tempfile
from pathlib import Path

from . import standin, vendor
from .guest import Guest
from .sysfs import Sysfs

# The interface has no address of its own, as an adapter's has none until the role gives it one.
SOFT_ROCE = """#!/bin/sh -e
modprobe --all dummy rdma_rxe
ip link add fabric0 type dummy
rdma link add rxe0 type rxe netdev fabric0
"""
# Like the real program, the stand-in fails where it can open no GPU.
NEEDS_A_GPU = """
if [ -e /dev/nvidia0 ] && ! head -c0 /dev/nvidia[0-9] 2>&1 | grep -qv 'not permitted'; then
  echo No devices were found; exit 6
fi
"""
IPOIB = [{"subnet": "192.0.2.0/25", "mtu": 2044}]


def soft_roce(host):
    """Add a software RDMA device, but only in a QEMU guest, because other hosts have no kernel of their own."""
    if not isinstance(host, Guest):
        return {}
    host.at_boot("soft-roce", SOFT_ROCE)
    return {"ofed_ipoib": IPOIB}


def working_driver(host):
    standin.install(host, 2)
    standin.install_libcuda(host)
    return vendor.install(host)


def two_sockets(host):
    """A GPU on each socket. The first GPU has a small BAR1 window, and shares a switch with the only adapter."""
    with tempfile.TemporaryDirectory() as folder:
        tree = Sysfs(Path(folder))
        tree.gpu("00/01/02/03")
        tree.gpu("80/81", node=1)
        tree.adapter("mlx5_0", "00/01/02/04")
        tree.lay_over(host)
    standin.install(host, 2, addresses=[gpu["pci_address"] for gpu in tree.gpus])
    host.run("sed -i '0,/131072/s//256/' /etc/standin-gpus/nvidia-smi.xml")
    standin.install_libcuda(host)
    return {}


def logins(host):
    """The users alice and bob can log in, and use cron and at."""
    host.run("apt-get update; apt-get install -y --no-install-recommends cron at; useradd -m -s /bin/bash -p '*' bob")
    for user in ("alice", "bob"):
        host.authorize(user)
    host.write("/etc/standin-gpus/fault", NEEDS_A_GPU)
    return {}
