"""Run Ansible against a test host, as a user would from a clone."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

from . import built_slurm

ROOT = Path(__file__).parents[2]
IN_CLONE = {
    "ANSIBLE_COLLECTIONS_PATH": str(ROOT / "collections"),
    "ANSIBLE_CONFIG": str(ROOT / "ansible.cfg"),
    "ANSIBLE_FORCE_COLOR": "0",
}

# To save time, the controller runs without the garbage collector, which takes a tenth of a short run, and reuses the
# work of earlier runs. Benchmarks turn both off with keep_bytecode=False, so that they time what users get.
WITHOUT_COLLECTOR = "import gc, runpy, sys; gc.disable(); runpy.run_path(sys.argv.pop(1), run_name='__main__')"
REUSING_WORK = {"ANSIBLE_CALLBACK_PLUGINS": str(ROOT / "tests/hosts/callbacks")}


class Run:
    def __init__(self, output, status, seconds):
        self.seconds = seconds
        self.output = output
        # Ansible folds long messages.
        self.words = " ".join(output.split()).replace("''", "'")
        self.ok = status == 0
        recap = output.partition("PLAY RECAP")[2]
        self.counts = {name: int(number) for name, number in re.findall(r"(\w+)=(\d+)", recap)}
        self.changed = self.counts.get("changed")

    def passed(self):
        assert self.ok, self.output
        return self

    def failed(self, *phrases):
        assert not self.ok, self.output
        return self.said(*phrases)

    def said(self, *phrases):
        assert all(phrase in self.words for phrase in phrases), self.output
        return self


def start(host, *arguments, playbook="site.yml", tools=None, cwd=ROOT, env=None, **variables):
    """Start ansible-playbook in a process group of its own, and return the process for a test to kill or wait for."""
    program = Path(tools or Path(sys.executable).parent) / "ansible-playbook"
    is_tuned = not tools and getattr(host, "keep_bytecode", True)
    launcher = [program.with_name("python"), "-P", "-c", WITHOUT_COLLECTOR] * is_tuned
    variables = (built_slurm.variables() if built_slurm.is_everywhere() else {}) | variables
    return subprocess.Popen(
        [*launcher, program, "-i", host.inventory, playbook, "-e", json.dumps(variables), *arguments],
        cwd=cwd,
        env=os.environ | (REUSING_WORK if is_tuned else {}) | (env or {}),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    )


def play(host, *arguments, **options):
    started = time.monotonic()
    controller = start(host, *arguments, **options)
    try:
        return Run(controller.communicate()[0], controller.returncode, time.monotonic() - started)
    finally:
        controller.terminate()


def killed_at(site, number, may_fail=False, **options):
    """Kill ansible-playbook after `number` changed tasks, or for 0 at its plan. Return False if the run ends first."""
    controller, changes, output = site(runner=start, **options), 0, []
    for line in controller.stdout:
        output.append(line)
        changes += line.startswith("changed:")
        if changes >= number and (changes or "Show the planned changes" in line):
            os.killpg(controller.pid, signal.SIGKILL)
            controller.communicate()
            return True
    assert controller.wait() == 0 or may_fail, "".join(output)
    return False


def role(host, name, *arguments, **variables):
    return play(
        host, *arguments, playbook=ROOT / "tests/fixtures/role.yml", env=IN_CLONE, chosen_role=name, **variables
    )


def download_wheels(python, folder):
    download = ["pip", "download", "-q", "--only-binary=:all:", "--python-version", python, "-d", folder]
    subprocess.run([sys.executable, "-m", *download, "-r", ROOT / "requirements/controller.txt"], check=True)


def put_clone(host, folder="/home/operator1/my clone"):
    """Copy what a clone would hold to the host, with wheels for its Python in /srv/wheels.

    Return the shell commands that enter the clone and make pip use those wheels.
    """
    listed = subprocess.check_output(["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"], cwd=ROOT)
    tar = ["tar", "-c", "--null", "--ignore-failed-read", "-T", "-"]
    host.run(
        f"mkdir '{folder}'; tar -x -C '{folder}'",
        user="operator1",
        stdin=subprocess.check_output(tar, input=listed, cwd=ROOT),
    )
    if host.release != "12":
        host.run("apt-get update; apt-get install -y --no-install-recommends ca-certificates")
    version = host.run("python3 -c 'import sys; print(*sys.version_info[:2], sep=\".\")'").stdout.strip()
    download_wheels(version, host.folder / "wheels")
    host.put(host.folder / "wheels", "/srv/wheels")
    return f"cd '{folder}'; export PIP_NO_INDEX=1 PIP_FIND_LINKS=/srv/wheels; "


def shell_in_clone(host):
    """Copy the clone to the host, and return a function that runs a command there, with stderr merged into stdout."""
    prelude = put_clone(host)
    return lambda command, **options: host.run(f"{prelude}{command} 2>&1", user="operator1", **options)
