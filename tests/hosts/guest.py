"""A QEMU guest with systemd, cgroup v2, two sockets and PCI slots on both of them."""

import os
import re
import shutil
import socket
import subprocess
from pathlib import Path

from . import images
from .base import Host, wait_for
from .sandbox import Sandbox


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def accelerator():
    hardware = re.search(r"\b(vmx|svm)\b", Path("/proc/cpuinfo").read_text())
    return "kvm" if hardware and os.access("/dev/kvm", os.W_OK) else "tcg,thread=multi"


def socket_options(number):
    """One socket as a NUMA node, with four PCI devices whose addresses the stand-in GPUs can use."""
    return [
        *("-object", f"memory-backend-ram,id=ram{number},size=3G"),
        *("-numa", f"node,nodeid={number},cpus={4 * number}-{4 * number + 3},memdev=ram{number}"),
        *("-device", f"pxb,id=pxb{number},bus=pci.0,bus_nr={64 * (number + 1)},numa_node={number}"),
        *(word for slot in range(4) for word in ("-device", f"pci-testdev,bus=pxb{number},addr={slot + 1}")),
    ]


class Guest(Host):
    image = ("guest", [])
    hardware = ("-smp", "8,sockets=2,cores=4,threads=1", "-m", "6G", *socket_options(0), *socket_options(1))
    boot_options = ()

    @staticmethod
    def available():
        return Sandbox.available() and all(map(shutil.which, ("qemu-system-x86_64", "qemu-img", "mkfs.ext4")))

    def start(self):
        image = images.guest_disk(self.release, *self.image)
        disk, port = self.folder / "disk.qcow2", free_port()
        images.run("qemu-img", "create", "-q", "-f", "qcow2", "-F", "raw", "-b", image / "disk.img", disk)
        # The log gets the kernel's messages from its start, so that it shows where a boot has stopped.
        console = "console=ttyS0 earlyprintk=serial"
        # An emulator reuses translated code better when each process has it at the same address.
        boot_line = f"root=/dev/vda rw {console} mitigations=off norandmaps systemd.hostname={self.hostname}"
        # With several emulated CPUs, one can hit a stale breakpoint while the kernel patches its own code at boot.
        # The kernel then panics, so it is told to boot again.
        boot_line = " ".join([boot_line, "panic=1", *self.boot_options])
        self.spawn(
            "qemu",
            [
                *("qemu-system-x86_64", "-nodefaults", "-display", "none", "-serial", "stdio"),
                *("-accel", accelerator(), "-cpu", "Nehalem"),
                *("-kernel", image / "vmlinuz", "-initrd", image / "initrd.img", "-append", boot_line),
                *("-drive", f"file={disk},if=none,id=disk,cache=unsafe"),
                *("-device", "virtio-blk-pci,drive=disk,bus=pci.0", "-device", "virtio-rng-pci,bus=pci.0"),
                *("-netdev", f"user,id=net,restrict=on,hostfwd=tcp:127.0.0.1:{port}-:22"),
                *("-device", "virtio-net-pci,netdev=net,bus=pci.0"),
                *self.hardware,
            ],
        )
        return ["HostName 127.0.0.1", f"Port {port}", "ConnectTimeout 30"]


def create_pair(first, second):
    """Start two small guests on a shared network, as 192.0.2.1 and 192.0.2.2."""
    ports = [free_port(), free_port()]
    for number, (guest, own, other) in enumerate(zip((first, second), ports, ports[::-1], strict=True), 1):
        mac = f"52:54:00:00:02:0{number}"
        cable = f"socket,id=lan,udp=127.0.0.1:{other},localaddr=127.0.0.1:{own}"
        card = f"virtio-net-pci,netdev=lan,mac={mac}"
        guest.hardware = ("-smp", "2", "-m", "2G", "-netdev", cable, "-device", card)
        guest.boot_options = (f"ifname=lan:{mac}", f"ip=192.0.2.{number}:::255.255.255.0::lan:off")
        guest.create()


class SmallGuest(Guest):
    """It has no more CPUs than the machine that runs it, so only its own kernel divides the time."""

    hardware = ("-smp", "2", "-m", "3G")


class ModuleGuest(Guest):
    """A guest that can compile kernel modules."""

    image = ("modules", images.FOR_MODULES)
    hardware = ("-smp", "2", "-m", "3G")


class EngineGuest(Guest):
    """A guest that runs a Docker engine, for a machine that has none."""

    image = ("engine", images.ENGINE)
    hardware = ("-smp", "2", "-m", "3G")

    def environment(self):
        """Give the engine a Debian image; return the settings that make the tests use both."""
        self.run("systemctl start docker; chgrp operator1 /run/docker.sock")
        path = self.folder / "docker.sock"
        subprocess.run(self.ssh("-O", "forward", "-L", f"{path}:/run/docker.sock"), check=True)
        wait_for(path.exists, 60, "the engine's socket")
        self.spawn("keepalive", [*self.ssh(), "sleep infinity"])
        settings = {"DOCKER_HOST": f"unix://{path}", "GPUNODE_TEST_IMAGE": f"gpunode-test-base:{self.release}"}
        with subprocess.Popen(
            ["tar", "-C", images.root_folder(self.release), "-c", "."], stdout=subprocess.PIPE
        ) as tar:
            images.run(
                "docker", "import", "-", settings["GPUNODE_TEST_IMAGE"], stdin=tar.stdout, env=os.environ | settings
            )
        return {**settings, "GPUNODE_TEST_HOST": "docker"}
