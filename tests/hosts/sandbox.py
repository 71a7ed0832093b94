"""A Debian root in its own namespaces: no systemd, no cgroups, no way out to a network."""

import os
import shutil
from pathlib import Path

from . import images
from .base import Host, wait_for

# The second address stands for a server's network card.
BOOT = """
cd "$1"
mkdir upper work root
mount -t overlay overlay -o "lowerdir=$2,upperdir=upper,workdir=work" root
ip link set lo up
ip address add 198.51.100.1/32 dev lo
hostname "$3"
cd root
mount -t proc proc proc
mount -t sysfs -o ro sysfs sys
mount -t tmpfs -o mode=755 tmpfs run
mount -t tmpfs -o mode=755 tmpfs dev
cp -a /dev/null /dev/zero /dev/full /dev/random /dev/urandom /dev/tty "$2"/dev/fd "$2"/dev/std* dev/
mkdir dev/pts run/sshd run/lock
mkdir -m 1777 dev/shm
mount -t devpts -o newinstance,gid=5,mode=620,ptmxmode=666 devpts dev/pts
ln -s pts/ptmx dev/ptmx
chroot . sh -ec "$4"
pivot_root . mnt
umount -l /mnt
exec env -i /usr/bin/tini /bin/sleep infinity
"""


def connect(*sandboxes):
    """Put the sandboxes on one network, with a bridge in the first. Each loses its other non-loopback address."""
    first = sandboxes[0]
    first.run("ip link add lan type bridge; ip link set lan up")
    for number, each in enumerate(sandboxes, 1):
        if each is not first:
            ends = (f"port{number}", "netns", first.init, "type", "veth", "peer", "lan", "netns", each.init)
            images.run("nsenter", "-t", first.init, "--net", "ip", "link", "add", *ends)
            first.run(f"ip link set port{number} master lan up")
        each.run(
            f"ip address add 192.0.2.{number}/24 dev lan; ip link set lan up; ip address del 198.51.100.1/32 dev lo"
        )


class Sandbox(Host):
    root = staticmethod(images.root_folder)

    @property
    def init(self):
        return (self.folder / "init.process").read_text().split()[0]

    @staticmethod
    def available():
        return os.geteuid() == 0 and all(map(shutil.which, ("debootstrap", "apt-ftparchive", "unshare", "ip", "ssh")))

    def start(self):
        namespaces = ["--mount", "--pid", "--uts", "--net", "--ipc"]
        arguments = [self.folder, self.root(self.release), self.hostname, images.authorize_script()]
        outer = self.spawn("sandbox", ["unshare", *namespaces, "--kill-child", "sh", "-ec", BOOT, "-", *arguments])

        def booted_init():
            if outer.poll() is not None:
                raise RuntimeError(f"the sandbox did not start:\n{(self.folder / 'log').read_text()}")
            children = Path(f"/proc/{outer.pid}/task/{outer.pid}/children").read_text().split()
            return next((pid for pid in children if Path(f"/proc/{pid}/comm").read_text() == "tini\n"), None)

        init = wait_for(booted_init, 60, "the sandbox")
        self.record("init", init)
        return [f"ProxyCommand nsenter -t {init} {' '.join(namespaces)} /usr/sbin/sshd -i -o UsePAM=no"]
