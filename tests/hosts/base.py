"""What all test hosts share: a state folder, and SSH as an ordinary user with sudo."""

import os
import shlex
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from . import built_slurm, images

KEEP_BYTECODE = """
folder=$(python3 -c 'import site; print(site.getsitepackages()[0])'); mkdir -p $folder; cd $folder
cat >zip_bytecode.py; echo 'import zip_bytecode' >zip_bytecode.pth; python3 -c 'import zip_bytecode'
"""


def wait_for(condition, seconds, what):
    started = time.monotonic()
    while not (result := condition()):
        waited = time.monotonic() - started
        if waited > seconds:
            raise TimeoutError(f"waited {seconds} s for {what}")
        # Most conditions start programs on a host, which takes CPU time from the other tests.
        time.sleep(0.2 if waited < 3 else 0.6)
    return result


def start_time(pid):
    """The start time of a process, or None if it has ended. It distinguishes processes that had the same id."""
    try:
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except OSError:
        return None
    return None if fields[0] == "Z" else fields[19]


class Host:
    """A test host. All of its state is in `folder`, so another process can destroy it."""

    def __init__(self, folder, *, hostname="gpu-test", release=None, keep_bytecode=True):
        self.folder = Path(folder)
        self.hostname = hostname
        self.release = release or os.environ.get("GPUNODE_TEST_RELEASE", "12")
        self.keep_bytecode = keep_bytecode
        self.ssh_config = self.folder / "ssh_config"
        self.inventory = self.folder / "inventory.ini"
        self.spawned = []

    @classmethod
    @contextmanager
    def temporary(cls, **options):
        # The folder's path is short, because SSH keeps a socket in it.
        with tempfile.TemporaryDirectory() as folder:
            host = cls(Path(folder) / "host", **options)
            try:
                yield host.create()
            finally:
                host.destroy()

    def start(self):
        """Start the host and return the ssh_config lines that reach it."""
        raise NotImplementedError

    def stop(self):
        """Remove what `start` made, other than files and recorded processes."""

    def create(self):
        self.destroy()
        self.folder.mkdir(parents=True)
        settings = [
            *self.start(),
            "User operator1",
            f"IdentityFile {images.ssh_key()}",
            *("IdentitiesOnly yes", "BatchMode yes", "StrictHostKeyChecking no", "UserKnownHostsFile /dev/null"),
            *("LogLevel ERROR", "KexAlgorithms curve25519-sha256", "ServerAliveInterval 30"),
            *("ControlMaster auto", "ControlPersist 600", f"ControlPath {self.folder}/ssh"),
        ]
        self.ssh_config.write_text("Host *\n" + "".join(f"  {line}\n" for line in settings))
        self.inventory.write_text(
            f"[gpunode]\ninstance ansible_ssh_args='-F {self.ssh_config}' ansible_user=operator1"
            " ansible_python_interpreter=/usr/bin/python3 ansible_pipelining=true ansible_timeout=120\n"
        )
        wait_for(self.answers, 900, f"SSH; see {self.folder}/log")
        names = " ".join(dict.fromkeys([self.hostname, self.hostname.split(".")[0]]))
        self.write("/etc/hosts", f"127.0.0.1 localhost\n127.0.1.1 {names}\n")
        if self.keep_bytecode:
            self.run(KEEP_BYTECODE, stdin=Path(__file__).with_name("zip_bytecode.py").read_bytes())
        if built_slurm.is_everywhere():
            built_slurm.offer_packages(self)
        return self

    def answers(self):
        if any(process.poll() is not None for process in self.spawned):
            raise RuntimeError(f"the test host ended:\n{(self.folder / 'log').read_text()}")
        return self.run("true", check=False).returncode == 0

    def destroy(self):
        if not self.folder.exists():
            return
        if self.ssh_config.exists():
            subprocess.run(self.ssh("-O", "exit"), capture_output=True, check=False)
        self.stop()
        for record in sorted(self.folder.glob("*.process")):
            pid, started = record.read_text().split()
            if start_time(pid) == started:
                os.kill(int(pid), signal.SIGKILL)
                wait_for(lambda pid=pid: start_time(pid) is None, 60, f"process {pid} to end")
        shutil.rmtree(self.folder)

    def spawn(self, name, argv):
        """Start a process that outlives this one, and record it for `destroy`."""
        with open(self.folder / "log", "a") as log:
            process = subprocess.Popen(argv, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True)
        self.record(name, process.pid)
        self.spawned.append(process)
        return process

    def record(self, name, pid):
        (self.folder / f"{name}.process").write_text(f"{pid} {start_time(pid)}")

    def ssh(self, *options):
        return ["ssh", "-F", str(self.ssh_config), *options, "instance"]

    def run(self, script, *, user="root", check=True, stdin=b""):
        """Run a shell script on the host, in the user's home folder."""
        command = f"sudo -H -u {user} sh -ec {shlex.quote('cd; ' + script)}"
        done = subprocess.run([*self.ssh(), command], input=stdin, capture_output=True, check=False)
        done.stdout, done.stderr = done.stdout.decode(errors="replace"), done.stderr.decode(errors="replace")
        if check and done.returncode:
            raise RuntimeError(f"`{script}` ended with {done.returncode}:\n{done.stdout}{done.stderr}")
        return done

    def authorize(self, user):
        key = images.ssh_key().with_suffix(".pub").read_bytes()
        self.run("mkdir -p .ssh; cat >.ssh/authorized_keys", user=user, stdin=key)

    def log_in(self, user, command, *options):
        """Run a command in a new SSH login of this user."""
        ssh = self.ssh("-l", user, "-o", "ControlPath=none", *options)
        return subprocess.run([*ssh, command], stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)

    def at_boot(self, name, script):
        """Run a script now and, where the host can boot, at every boot, after the scripts that were added earlier."""
        self.write(f"/usr/local/sbin/{name}", script, "755")
        self.run(
            f"/usr/local/sbin/{name}; [ -e /etc/rc.local ] || install -m 755 /dev/stdin /etc/rc.local;"
            f" echo /usr/local/sbin/{name} >>/etc/rc.local",
            stdin=b"#!/bin/sh -e\n",
        )

    def reboot(self, crash=False):
        """Reboot. With `crash`, the kernel resets the machine without stopping any service."""
        boot = "cat /proc/sys/kernel/random/boot_id"
        before = self.run(boot).stdout
        self.run("systemd-run --on-active=2 systemctl reboot -ff" if crash else "systemctl reboot", check=False)
        wait_for(lambda: self.run(boot, check=False).stdout not in ("", before), 900, "the reboot")
        self.run("systemctl is-system-running --wait", check=False)

    def put(self, folder, path, *tar_options):
        """Copy a folder's content."""
        packed = subprocess.check_output(["tar", "-c", "-C", folder, *tar_options, "."])
        self.run(f"mkdir -p {path}; tar -x -C {path}; chmod 755 {path}", stdin=packed)

    def write(self, path, content, mode="644"):
        data = content if isinstance(content, bytes) else content.encode()
        self.run(f"mkdir -p {Path(path).parent}; cat >{path}; chmod {mode} {path}", stdin=data)
