"""A container that runs systemd, on whichever engine the docker command reaches."""

import hashlib
import os
import shutil
import subprocess
from pathlib import Path

from . import images
from .base import Host, wait_for

# `docker exec` starts in the container's top cgroup, where any process keeps systemd from enabling controllers.
SSHD = "{ echo $$ >/sys/fs/cgroup/init.scope/cgroup.procs; } 2>/dev/null; exec /usr/sbin/sshd -i"


class Container(Host):
    @staticmethod
    def available():
        return bool(shutil.which("docker")) and not subprocess.run(["docker", "info"], capture_output=True).returncode

    @property
    def name(self):
        return "gpunode-test-" + hashlib.sha256(bytes(self.folder)).hexdigest()[:10]

    def start(self):
        base = os.environ.get("GPUNODE_TEST_IMAGE", f"debian:{self.release}")
        image = "gpunode-test:" + hashlib.sha256(base.encode()).hexdigest()[:10]
        with open(Path(__file__).with_name("Dockerfile")) as recipe:
            images.run("docker", "build", "--build-arg", f"BASE={base}", "--tag", image, "-", stdin=recipe)
        # Slurm confines jobs with cgroups and eBPF, which an unprivileged container may not use.
        images.run(
            *("docker", "run", "--detach", "--name", self.name, "--hostname", self.hostname),
            *("--privileged", "--cgroupns=private", "--tmpfs", "/run", "--tmpfs", "/run/lock", image),
        )
        booted = ["docker", "exec", self.name, "test", "-S", "/run/systemd/private"]
        wait_for(lambda: not subprocess.run(booted, check=False).returncode, 300, "systemd")
        images.run("docker", "exec", self.name, "sh", "-ec", f"mkdir -p /run/sshd; {images.authorize_script()}")
        return [f"ProxyCommand docker exec -i {self.name} sh -c '{SSHD}'"]

    def stop(self):
        subprocess.run(["docker", "rm", "--force", self.name], capture_output=True, check=False)
