"""The commands of docs/tutorial.md run on a fresh host as they are written, and print what the page shows.

The host has no network, so pip and Apptainer's packages come from folders, and the one image is built locally.
"""

import re
import subprocess
import time

import pytest
import yaml
from hosts import Sandbox, images, jobs, lab, monitor, standin
from hosts.base import wait_for
from hosts.playbook import ROOT, put_clone
from hosts.servers import FOUR_GPUS

BLOCKS = re.findall(r"^```(console|yaml)\n(.*?)^```", (ROOT / "docs/tutorial.md").read_text(), re.MULTILINE | re.DOTALL)
IMAGE = f"{lab.BUILD_IMAGE}; mv x.sif ubuntu.sif"
# The sandbox's sshd talks through a pipe, so it does not know the addresses.
LOGIN = "PIP_NO_INDEX=1 PIP_FIND_LINKS=/srv/jupyter SSH_CONNECTION='192.0.2.99 50000 192.0.2.10 22'"
# The sandbox poses as a server with more cores than it has.
POSING = {"SlurmdParameters": "config_overrides"}
EXAMPLE = re.sub(r"^# (?=[a-z_]+:|  )", "", (ROOT / "settings.example.yml").read_text(), flags=re.MULTILINE)


class Reader:
    def __init__(self, host):
        self.host, self.in_clone = host, put_clone(host)

    def type(self, user, command):
        if user == "admin":
            on_terminal = 'TERM=dumb COLUMNS=116 ANSIBLE_NOCOLOR=1 script -qec "$(cat)" /dev/null'
            done = self.host.run(self.in_clone + on_terminal, user="operator1", stdin=command.encode(), check=False)
            # What a terminal shows: no line that was overwritten, and no echo of the end of the input.
            return re.sub(r".*\r(?!\n)|\x1b\[K|\^@", "", done.stdout).splitlines(), done.returncode
        command = IMAGE if command.startswith("apptainer pull") else command
        command = f"export {LOGIN}; {lab.BORROW}; exec 2>&1; {command}"
        if "gpunode jupyter" in command:
            return self.open_notebook(user, command), 0
        done = self.host.log_in(user, command)
        return done.stdout.splitlines(), done.returncode

    def open_notebook(self, user, command):
        ssh = [*self.host.ssh("-tt", "-l", user, "-o", "ControlPath=none"), command]
        with subprocess.Popen(ssh, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as terminal:
            lines = []
            for line in terminal.stdout:
                lines.append(line.rstrip())
                if "Ctrl-C" in line:
                    break
            link = re.search(r"http://\S+", "\n".join(lines))[0]
            fetch = f"python3 -c 'import urllib.request as r; print(r.urlopen(\"{link}\").status)'"
            wait_for(lambda: self.host.run(fetch, check=False).stdout == "200\n", 120, "the notebook")
            terminal.communicate("\x03", timeout=90)
        return lines


def shape(line):
    """Numbers, times and the widths of columns differ between runs. The page may cut a line short with '...'."""
    return " ".join(re.sub(r"\d+(\.\d+)*([smhd]\b)?", "0", line).split()).removesuffix("...")


def missing(shown, printed):
    remaining = map(shape, printed)
    wanted = (line for line in shown if shape(line))
    return next((line for line in wanted if not any(each.startswith(shape(line)) for each in remaining)), None)


@pytest.fixture(scope="module")
def reader(jupyter_wheels):
    with Sandbox.temporary(hostname="gpu1") as host:
        FOUR_GPUS.lay_over(host)
        standin.show(host, FOUR_GPUS.gpus)
        standin.install_libcuda(host)
        host.put(lab.downloads(), "/srv/downloads")
        host.put(jupyter_wheels(host), "/srv/jupyter")
        host.put(images.extra_packages(host.release, ["python3-venv"]), "/srv/extra")
        host.run("echo 'deb [trusted=yes] file:/srv/extra ./' >>/etc/apt/sources.list")
        host.write("/home/operator1/ann.pub", lab.public_key())
        found = Reader(host)
        posing = {"gpunode_downloads": "/srv/downloads", "slurm_single_node_config": POSING}
        host.run(
            f"{found.in_clone}mkdir group_vars; cat >group_vars/all.yml",
            user="operator1",
            stdin=yaml.dump(posing).encode(),
        )
        yield found


def test_every_command_prints_what_the_page_shows(reader):
    for kind, text in BLOCKS:
        if kind == "yaml":
            reader.host.run(f"{reader.in_clone}cat >settings.yml", user="operator1", stdin=text.encode())
        for user, command, shown in re.findall(
            r"^(admin|ann)\$ (.*)\n((?:(?!(?:admin|ann)\$ ).*\n)*)", text, re.MULTILINE
        ):
            printed, status = reader.type(user, command)
            # A GPU counts as idle only after some samples, and a job takes a moment to fail.
            deadline = time.monotonic() + 120 * command.startswith(("gpunode status", "gpunode job"))
            while missing(shown.splitlines(), printed) and time.monotonic() < deadline:
                printed, status = reader.type(user, command)
            print(f"{user}$ {command}", *printed, sep="\n")
            assert missing(shown.splitlines(), printed) is None
            assert bool(status) == ("error" in shown), command


def test_a_replaced_card_gets_jobs_and_the_waiting_job_is_kept(reader):
    host = reader.host
    host.run("scancel --user=ann")
    jobs.settle(host)
    host.run("gpunode gpu offline 2; scontrol update NodeName=gpu1 State=DRAIN Reason='replacing GPU 2'")
    host.run("sbatch --gpus=1 --wrap 'touch waited'", user="ann")
    host.run(f"sed -i s/{standin.uuid(2)}/{standin.uuid(99)}/ /etc/standin-gpus/*")
    host.run("scontrol update NodeName=gpu1 State=RESUME")
    host.run(f"{reader.in_clone}bin/setup && bin/setup verify", user="operator1")
    host.run("test -e waited || { gpunode job; gpunode status; exit 1; }", user="ann")
    monitor.await_placeholders(host, 0)
    host.run("srun --partition=preemptible --gpus=4 --immediate=30 true", user="ann")


def test_the_example_settings_are_accepted_all_together(reader):
    jobs.settle(reader.host)
    example = yaml.safe_load(EXAMPLE)
    example["slurm_single_node_config"] |= POSING
    reader.host.run(
        f"{reader.in_clone}mkdir ~/keys; cp ~/ann.pub ~/keys; cat >settings.yml",
        user="operator1",
        stdin=yaml.dump(example).encode(),
    )
    # These need what this host lacks: systemd, a second host and a CUDA toolkit.
    without = "-e gpu_access_only_through_slurm=false -e shared_homes_enabled=false -e gpunode_features=containers"
    done = reader.host.run(f"{reader.in_clone}bin/setup {without} 2>&1", user="operator1")
    assert "srun ran job" in done.stdout
    assert "MaxArraySize=10000" in reader.host.run("cat /etc/slurm/slurm.conf").stdout
