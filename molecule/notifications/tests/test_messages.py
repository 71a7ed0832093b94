"""Real Apprise and real Slurm, with a webhook and an SMTP server on the host's loopback."""

import json
import re
from contextlib import contextmanager
from pathlib import Path

import pytest
import yaml
from hosts import disk, standin
from hosts.base import wait_for
from hosts.playbook import IN_CLONE, play, role

SCENARIO = Path(__file__).parents[1]
SETTINGS = yaml.safe_load((SCENARIO / "vars/settings.yml").read_text())
SECRET = "hunter2"
ADMIN = ("admin", "admin@lab.example")
SMALL_DISK = "/data"
STARTS = {
    "gpunode-notify": "setsid --fork gpunode notifier",
    "gpunode-sampler": "setsid --fork gpunode sampler",
    "slurmd": "slurmd",
}
PID_FILES = {
    "gpunode-notify": "/run/gpunode-monitor/notify.pid",
    "gpunode-sampler": "/run/gpunode-monitor/sampler.pid",
    "slurmd": "$(sed -n 's/^SlurmdPidFile=//p' /etc/slurm/slurm.conf)",
}
UNDER_SYSTEMD = "if [ -d /run/systemd/system ]; then systemctl {}; else {}; fi"


@contextmanager
def stopped(target, name):
    kill = f"pid=$(cat {PID_FILES[name]}); kill $pid; timeout 90 tail -s 0.1 --pid=$pid -f /dev/null"
    target.run(UNDER_SYSTEMD.format(f"stop {name}", kill))
    yield
    target.run(UNDER_SYSTEMD.format(f"start {name}", f"{STARTS[name]} </dev/null >>/tmp/services.log 2>&1"))


class Receivers:
    def __init__(self, target):
        self.target, self.pid = target, None
        target.write("/tmp/receivers.py", (SCENARIO / "receivers.py").read_text())

    def start(self):
        self.pid = int(self.target.run("setsid python3 /tmp/receivers.py >/dev/null 2>&1 & echo $!").stdout)
        wait_for(lambda: ":8025" in self.target.run("ss -ltn").stdout, 60, "the receivers")

    def stop(self):
        self.target.run(f"kill {self.pid}", check=False)

    def messages(self, to):
        """The disk of the machine that runs the tests may really be filling, which is left out."""
        found = map(json.loads, self.target.run("cat /tmp/received").stdout.splitlines())
        return [each for each in found if each["to"] == to and not re.search(r"disk /(?!data )", each["title"])]

    def expect(self, titles, receivers=ADMIN):
        """Each receiver gets exactly these titles, and nothing more is waiting to be sent."""
        wait_for(lambda: all(len(self.messages(to)) >= len(titles) for to in receivers), 120, titles)
        wait_for(lambda: not waiting(self.target), 120, "an empty outbox")
        for to in receivers:
            assert sorted(each["title"].partition(": ")[2] for each in self.messages(to)) == sorted(titles)


def waiting(target):
    stored = target.run("cat /var/lib/gpunode/notify/outbox.json", check=False).stdout
    return [message["title"] for message in json.loads(stored or "{}").get("messages", [])]


@pytest.fixture
def receivers(target):
    found = Receivers(target)
    target.run("truncate -s 0 /tmp/received")
    found.start()
    yield found
    found.stop()


def test_each_problem_is_told_once_and_so_is_its_end(target, receivers):
    titles = ["GPU 1 has a fault", "The node gpu-test is drained", "The disk /data is full", "The backup has failed"]
    backup = "/var/lib/gpunode/backup.json"
    receivers.stop()
    standin.show(target, 2, {1: standin.activity(ecc=2)})
    target.run("scontrol update NodeName=ALL State=DRAIN Reason=fans")
    target.write(backup, '{"format": 1, "error": "The disk was full."}')
    disk.mount_small(target, SMALL_DISK)
    target.run(f"useradd --home-dir {SMALL_DISK}/bob bob")
    disk.fill(target, SMALL_DISK)
    wait_for(lambda: set(waiting(target)) >= set(titles), 120, "the messages to wait for the receivers")
    with stopped(target, "gpunode-notify"):
        receivers.start()
    receivers.expect(titles)
    assert "fans" in next(each["body"] for each in receivers.messages("admin") if "drained" in each["title"])

    short = ["The sampler has stopped", "slurmd does not answer"]
    with stopped(target, "gpunode-sampler"), stopped(target, "slurmd"):
        with stopped(target, "gpunode-notify"):
            pass
        receivers.expect(titles + short)
    standin.show(target, 2)
    disk.free(target, SMALL_DISK)
    target.run(f"scontrol update NodeName=ALL State=UNDRAIN; rm {backup}")
    receivers.expect([each for title in titles + short for each in (title, f"Resolved: {title}")])


def sbatch(target, options):
    done = target.run(f"sbatch --parsable --mem=50 {options}", user="alice")
    return done.stdout.strip(), done.stderr


def test_mail_reaches_the_address_and_a_missing_address_is_explained(target, receivers):
    unaddressed, hint = sbatch(target, "--mail-type=END --wrap true")
    assert unaddressed.isdigit()
    assert "--mail-type needs an address" in hint
    job, hint = sbatch(target, "--mail-type=BEGIN,END --mail-user=alice+gpu@lab.example -J '<b>$(id)' --wrap true")
    assert not hint
    receivers.expect([f"Job {job} (<b>$(id)): {word}" for word in ("Began", "COMPLETED")], ["alice+gpu@lab.example"])
    receivers.expect([])


def test_a_users_own_url_gets_one_message_for_a_job_and_one_for_an_array(target, receivers):
    target.run("gpunode notify add", user="alice", stdin=f"json://127.0.0.1:8025/alice/{SECRET}\r\n".encode())
    receivers.stop()
    job, hint = sbatch(target, "--mail-type=END -J train --wrap 'exit 3'")
    array, _hint = sbatch(target, "--mail-type=END,FAIL --array=1-3 -J sweep --wrap true")
    assert not hint
    wait_for(lambda: len(waiting(target)) == 2, 120, "the jobs to end while the receiver is down")
    with stopped(target, "gpunode-notify"):
        receivers.start()
    receivers.expect([f"Job {job} (train): FAILED", f"Array {array} (sweep): COMPLETED"], ["alice"])
    explained = json.loads(target.run(f"gpunode job {job} --json", user="alice").stdout)
    assert explained["log"] in receivers.messages("alice")[0]["body"]
    assert explained["explanation"].split(". ")[0] in receivers.messages("alice")[0]["body"]


def test_a_restart_while_a_slow_receiver_has_the_message_does_not_repeat_it(target, receivers):
    job, _hint = sbatch(target, "--mail-type=BEGIN -J slow --wrap true")
    wait_for(lambda: receivers.messages("alice"), 120, "the message")
    with stopped(target, "gpunode-notify"):
        pass
    receivers.expect([f"Job {job} (slow): Began"], ["alice"])


def test_the_test_message(target, receivers):
    target.run("gpunode notify test")
    target.run("gpunode notify test", user="alice")
    receivers.expect(["Test message"], [*ADMIN, "alice"])


def test_a_wrong_url_is_refused_and_no_url_is_shown_or_readable(target):
    wrong = SETTINGS | {"notifications_urls": [*SETTINGS["notifications_urls"], f"nosuch://{SECRET}"]}
    (target.folder / "wrong.json").write_text(json.dumps(wrong))
    run = role(target, "notifications", "-vvv", "--diff", f"--extra-vars=@{target.folder}/wrong.json")
    assert SECRET not in run.failed("URL 3 of notifications_urls (nosuch): Apprise does not accept the URL").output
    holders = target.run(
        "grep -rlsD skip -f - /etc /run /var/log /var/lib/gpunode /home /tmp/services.log || true",
        stdin=SECRET.encode(),
    )
    private = ["/etc/gpunode/notifications.json", "/home/alice/.config/gpunode/notifications"]
    assert set(holders.stdout.split()) == set(private)
    assert target.run(f"stat -c %a {' '.join(private)}").stdout.split() == ["600", "600"]


def test_turning_it_off_removes_everything_and_sbatch_says_so(target):
    play(target, playbook=SCENARIO / "converge.yml", env=IN_CLONE, notifications_enabled=False).passed()
    left = "ls -d /etc/gpunode/notif* /usr/local/sbin/gpunode-job-mail /var/lib/gpunode/notify /etc/*/*/gpunode-notify*"
    assert not target.run(f"{left} || grep -l gpunode-notify /proc/*/comm", check=False).stdout
    assert "--mail-type has no effect" in sbatch(target, "--mail-type=END --wrap true")[1]
    assert not sbatch(target, "--wrap true")[1]
