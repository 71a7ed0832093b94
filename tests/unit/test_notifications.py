"""What is reported to whom, and how often. The scenario `notifications` sends with real Apprise."""

import io
import json
import os
import pwd
import signal
import socket
import sys
import time
from types import SimpleNamespace

import pytest
from builders import Planned
from fake_slurm import FakeSlurm, node_record
from monitored import fake_slurm

from plugins.module_utils.app import main
from plugins.module_utils.app.monitor import disks, state
from plugins.module_utils.app.notify import delivery, jobs, outbox, problems, sending, service, settings, user_urls
from plugins.module_utils.errors import Refusal
from plugins.module_utils.report import services as report
from plugins.module_utils.slurm import record
from plugins.module_utils.system import files, process, services
from plugins.module_utils.system.process import Outcome
from plugins.plugin_utils import notifications, shipped

ME = pwd.getpwuid(os.geteuid())
HOOK, CHAT, OWN = "json://hook/hunter2", "slack://hunter2", "ntfy://mine"
FAULT = {"gpu 1": problems.Problem("GPU 1 has a fault", "It is offline.")}
DOWN = Outcome(1, "", "Unable to contact slurm controller")


class World:
    """Stands in for the clock, the receivers and `gpunode job`."""

    def __init__(self):
        self.now, self.down, self.got, self.runs = 1000.0, set(), [], []
        self.job = Outcome(0, json.dumps({"state": "TIMEOUT", "explanation": "It ran too long.", "log": "/a.out"}), "")

    def run(self, argv, seconds=60, **options):
        self.runs.append((argv, options))
        if argv[0] == "head":
            return Outcome(0, files.read(argv[-1]) or "", "")
        if "job" in argv:
            return self.job
        given = json.loads(options["stdin"])
        if given["url"] in self.down:
            return Outcome(4 if given["title"] else 3, "", given["url"])
        if given["title"]:
            self.got.append(given)
        return Outcome(0, "", "")

    def titles(self, url):
        return [each["title"].partition(": ")[2] for each in self.got if each["url"] == url]

    def start(self, **changes):
        return service.Notifier({"urls": [HOOK, CHAT], "mail_url": "", "delay": 60, "proxy": {}} | changes)

    def lasts(self, notifier, found, seconds=70):
        for _round in range(seconds // 10):
            notifier.report(found)
            jobs.collect(notifier.box)
            notifier.box.expire()
            notifier.courier.deliver()
            self.now += 10


@pytest.fixture
def world(monkeypatch, tmp_path):
    found = World()
    monkeypatch.setattr(settings, "FOLDERS", (str(tmp_path / "disk"), str(tmp_path / "memory")))
    monkeypatch.setattr(settings, "CONFIG_FOLDER", str(tmp_path))
    monkeypatch.setattr(settings, "FILE", str(tmp_path))
    monkeypatch.setattr(settings, "USER_MARKS", str(tmp_path))
    monkeypatch.setattr(state, "MONITOR_FOLDER", str(tmp_path))
    monkeypatch.setattr(user_urls, "path", lambda _account: str(tmp_path / "home/urls"))
    monkeypatch.setattr(sending, "MAIL_PROGRAMS", ())
    monkeypatch.setattr(process, "run", found.run)
    monkeypatch.setattr(signal, "signal", lambda *_arguments: None)
    for clock in ("time", "monotonic"):
        monkeypatch.setattr(time, clock, lambda: found.now)
    return found


def test_a_problem_is_told_once_across_restarts_and_again_when_it_is_over(world):
    for found in (FAULT, FAULT, {}, {"gpu 1": None}, {"gpu 1": None}):
        world.lasts(world.start(), found)
    assert world.titles(HOOK) == world.titles(CHAT) == ["GPU 1 has a fault", "Resolved: GPU 1 has a fault"]


def test_a_problem_that_comes_and_goes_within_the_delay_is_not_told(world):
    notifier = world.start()
    for found in (FAULT, {"gpu 1": None}) * 3:
        world.lasts(notifier, found, 50)
    assert not world.got


def test_a_receiver_that_was_down_catches_up_in_order_and_the_other_gets_no_repeat(world, capsys):
    world.down = {CHAT}
    for found in (FAULT, {"gpu 1": None}):
        world.lasts(world.start(), found)
    assert (len(world.titles(HOOK)), world.titles(CHAT)) == (2, [])
    world.down = set()
    world.lasts(world.start(), {})
    assert world.titles(HOOK) == world.titles(CHAT) == ["GPU 1 has a fault", "Resolved: GPU 1 has a fault"]
    logged = capsys.readouterr().err
    assert "URL 2 of notifications_urls (slack): the receiver cannot be reached" in logged
    assert "hunter2" not in logged + str([(argv, options["env"]) for argv, options in world.runs])


def test_the_report_fails_for_a_dead_service_and_for_an_overdue_message(world, monkeypatch):
    def status(pid):
        monkeypatch.setattr(services, "find", lambda _service: SimpleNamespace(running=lambda: pid))
        return [each["status"] for each in report.notifications()]

    assert (status(None), status(7)) == (["failed"], ["passed"])
    world.down = {CHAT}
    notifier = world.start()
    world.lasts(notifier, FAULT)
    assert status(7) == ["passed"]
    world.lasts(notifier, FAULT, 700)
    assert status(7) == ["failed"]
    monkeypatch.setattr(settings, "FILE", "/nonexistent")
    assert status(None) == []


def test_attempts_get_rarer_and_end_after_three_days(world):
    world.down, notifier = {HOOK}, world.start(urls=[HOOK])
    world.lasts(notifier, FAULT, outbox.KEEP_SECONDS)
    assert len(outbox.Outbox().messages) == 1
    assert 100 < len(world.runs) < 200
    world.lasts(notifier, FAULT, 100)
    assert not outbox.Outbox().messages


def test_a_disk_that_takes_no_record_neither_stops_nor_repeats_a_message(world, tmp_path):
    (tmp_path / "disk").write_text("")
    for _restart in range(2):
        world.lasts(world.start(), FAULT)
    assert world.titles(HOOK) == ["GPU 1 has a fault"]


def mail(subject="Slurm Job_id=7 Name=a Ended", event="Ended", address="alice", name="a"):
    job = {"MAIL_TYPE": event, "STATE": "FAILED", "NAME": name, "UID": str(ME.pw_uid)}
    jobs.leave(subject, address, {f"SLURM_JOB_{key}": value for key, value in job.items()})


@pytest.mark.parametrize(
    ("subject", "event", "title", "asked"),
    [
        ("Slurm Job_id=7 Name=Job_id=8 Ended", "Ended", "Job 7 (a?b): TIMEOUT", ["7"]),
        ("Slurm Job_id=7 Name=a Began", "Began", "Job 7 (a?b): Began", []),
        ("Slurm Array Summary Job_id=7_* (7) Name=a Failed", "Failed", "Array 7 (a?b): TIMEOUT", ["7"]),
        ("Slurm Array Task Job_id=7_2 (9) Name=a Ended", "Ended", "Job 7_2 (a?b): TIMEOUT", ["7_2"]),
    ],
)
def test_a_job_is_explained_and_sent_with_its_owners_rights(world, subject, event, title, asked):
    user_urls.write(ME, [OWN])
    for _repeated in range(2):
        mail(subject, event, name="a\nb")
    world.lasts(world.start(proxy={"https_proxy": "http://me:hunter2@proxy"}), {})
    assert (world.titles(OWN), len(world.got)) == ([title], 1)
    assert [argv[2] for argv, _options in world.runs if "job" in argv] == asked
    assert world.got[0]["body"].startswith("It ran too long.\nLog: /a.out" if asked else subject)
    assert {options["user"] for argv, options in world.runs if argv[0] != "head"} == {ME.pw_name}
    assert "hunter2" not in str(world.runs)


@pytest.mark.parametrize("answer", ["", "[]", "{}", '{"state": "RUNNING", "explanation": "It runs.", "log": null}'])
def test_without_an_explanation_the_state_is_still_sent(world, answer):
    user_urls.write(ME, [OWN])
    world.job = Outcome(1, answer, "")
    mail()
    world.lasts(world.start(), {})
    assert world.titles(OWN) == ["Job 7 (a): FAILED"]


def test_one_user_cannot_fill_the_outbox(world):
    user_urls.write(ME, [OWN])
    world.down, notifier = {OWN, HOOK}, world.start()
    world.lasts(notifier, FAULT)
    for number in range(outbox.MAX_PER_USER + 5):
        world.now += 1
        mail(f"Slurm Job_id={number} Name=a Began", "Began")
    world.lasts(notifier, FAULT, 10)
    kept = [message["title"] for message in outbox.Outbox().messages]
    assert (len(kept), kept[:2]) == (outbox.MAX_PER_USER + 1, ["GPU 1 has a fault", "Job 5 (a): Began"])


def test_a_link_to_a_file_that_the_user_cannot_read_gives_no_url(tmp_path, monkeypatch):
    if os.geteuid():
        pytest.skip("only root can act as another user")
    (tmp_path / "secret").write_text(HOOK)
    (tmp_path / "secret").chmod(0o600)
    (tmp_path / "link").symlink_to(tmp_path / "secret")
    monkeypatch.setattr(user_urls, "path", lambda _account: str(tmp_path / "link"))
    assert (user_urls.read(ME), user_urls.read(pwd.getpwnam("nobody"))) == ([HOOK], [])


@pytest.mark.parametrize(
    ("given", "addresses"),
    [
        ("a@x.org, b+c@x.org", ["a%40x.org", "b%2Bc%40x.org"]),
        ("alice", []),
        ("a@x.org&smtp=evil.org", []),
        ("-a@x", []),
    ],
)
def test_an_address_replaces_the_recipients_of_the_url_for_mail_and_can_change_nothing_else(given, addresses):
    chosen = {"mail_url": "mailtos://me:pw@x.org/admin@x.org?CC=boss@x.org&from=gpu@x.org&to=admin@x.org"}
    urls = [each.url for each in delivery.mail_receivers(chosen, given, "alice")]
    assert urls == [f"mailtos://me:pw@x.org?from=gpu@x.org&to={address}" for address in addresses]


def test_a_host_that_has_the_program_mail_keeps_using_it(tmp_path, monkeypatch):
    (tmp_path / "mail").write_text(f'#!/bin/sh\n(echo "$@"; cat) >{tmp_path}/sent')
    (tmp_path / "mail").chmod(0o755)
    monkeypatch.setattr(sending, "MAIL_PROGRAMS", [str(tmp_path / "mail")])
    (receiver,) = delivery.mail_receivers({"mail_url": ""}, "alice,-f", None)
    assert sending.send(receiver, "Title", "Body", "info", {}) is None
    assert (tmp_path / "sent").read_text() == "-s Title alice\nBody"


def titles(findings):
    return {key: problem and problem.title for key, problem in findings}


def cluster(hostname):
    conf = "SlurmctldHost=head(192.0.2.1)\nNodeName=gpu[1-2]\n"
    found = FakeSlurm({"/etc/slurm/slurm.conf": conf}, {record.NAME: {}}, hostname)
    found.daemons = lambda: ["slurmctld"] if hostname == "head" else ["slurmd"]
    return found


def test_only_the_controller_reports_the_nodes():
    head, node = cluster("head"), cluster("gpu1")
    head.node_records = node.node_records = [node_record("gpu1", "IDLE+NOT_RESPONDING"), node_record("gpu2")]
    assert titles(problems.of_slurm(head)).items() >= {"node gpu1": "The node gpu1 is down", "node gpu2": None}.items()
    assert not titles(problems.of_slurm(node))


@pytest.mark.parametrize(("code", "reporters"), [(113, ["gpu1"]), (111, [])])
def test_one_node_reports_a_controller_that_cannot_report_itself(monkeypatch, code, reporters):
    monkeypatch.setattr(socket.socket, "connect_ex", lambda *_arguments: code)
    hosts = {name: cluster(name) for name in ("head", "gpu1", "gpu2")}
    for each in hosts.values():
        each.failing["scontrol"] = DOWN
    assert [name for name, each in hosts.items() if any(titles(problems.of_controller(each)).values())] == reporters


@pytest.mark.parametrize(
    ("failing", "found"),
    [
        ({"sacctmgr": Outcome(1, "", "no database")}, {"slurmdbd": "slurmdbd does not answer", "node dgx": None}),
        ({"scontrol": DOWN}, {"slurmd": "slurmd does not answer", "slurmctld": "slurmctld does not answer"}),
    ],
)
def test_a_dead_daemon_is_named_and_what_it_hides_is_unknown(failing, found):
    slurm = fake_slurm()
    slurm.daemons, slurm.failing = lambda: ["slurmdbd", "slurmctld", "slurmd"], failing
    assert titles(problems.of_slurm(slurm)) == dict.fromkeys([*slurm.daemons(), "munged"]) | found
    slurm.failing = {"sacctmgr": Outcome(1, "", "Munge encode failed")}
    assert titles(problems.of_slurm(slurm)) == {"munged": "munged does not answer"}


def test_a_shared_disk_is_reported_by_the_controller_and_again_when_it_is_full(monkeypatch):
    shared = disks.DiskWarning(path="/home", holds=["the homes"], size_mib=9000, free_mib=500, inodes=0, free_inodes=0)
    monkeypatch.setattr(disks, "measure", lambda: [shared])
    monkeypatch.setattr(files, "read_stripped", lambda _path: "head:/home /home nfs4 rw 0 0")
    assert not titles(problems.of_disks(cluster("gpu1")))
    assert titles(problems.of_disks(cluster("head")))["filling /home"] == "The disk /home is nearly full"
    shared["free_mib"] = 0
    assert titles(problems.of_disks(cluster("head"))) == {"full /home": "The disk /home is full"}


def test_a_user_adds_tests_and_removes_urls_and_never_sees_one(world, monkeypatch, capsys, tmp_path):
    def notify(*words, typed="", status=0):
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        assert main.main(["notify", *words]) == status
        shown = "".join(capsys.readouterr())
        assert "hunter2" not in shown
        return shown

    mark, world.down = tmp_path / str(ME.pw_uid), {CHAT}
    assert "You have no URL" in notify("test", status=1)
    assert "Give one URL" in notify("add", typed="hunter2", status=1)
    assert "Apprise does not accept" in notify("add", typed=CHAT, status=1)
    notify("add", typed=f"\ufeff{HOOK}\r\n")
    assert f"URL 2 of {ME.pw_name} (ntfy)" in notify("add", typed=OWN)
    assert ((tmp_path / "home/urls").stat().st_mode & 0o777, mark.exists()) == (0o600, True)
    world.down = {OWN}
    assert "(json): sent" in notify("test", status=1)
    assert "NUMBER is 3" in notify("remove", "3", status=1)
    assert f"URL 1 of {ME.pw_name} (ntfy)" in notify("remove", "1")
    assert "You have no URL" in notify("remove", "1")
    assert not mark.exists()


def variables(**given):
    return shipped.short_defaults("notifications") | given


@pytest.mark.parametrize("given", [[f"{HOOK}\r\n", None, "mailto://a?to=b,c", HOOK], f"{HOOK}, mailto://a?to=b,c"])
def test_urls_are_read_as_people_write_them_and_stay_out_of_the_plan(given):
    stored = json.loads(notifications.secret_file(variables(urls=given), {})["content"])
    assert stored["settings"]["urls"] == [HOOK, "mailto://a?to=b,c"]
    assert "hunter2" not in str(notifications.plan(variables(urls=given)))


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"urls": [HOOK, "hunter2"]}, "Entry 2 of notifications_urls is not a URL"),
        ({"urls": {"slack": CHAT}}, "Entry 1 of notifications_urls"),
        ({"urls": [f"{HOOK}{number}" for number in range(21)]}, "at most 20"),
        ({"mail_url": CHAT}, "notifications_mail_url is not a mail server"),
        ({"delay": "soon"}, "notifications_delay is 'soon'"),
    ],
)
def test_wrong_variables_are_refused_without_showing_a_url(given, message):
    with pytest.raises(Refusal, match=message) as refused:
        notifications.plan(variables(**given))
    assert "hunter2" not in str(refused.value)


def test_job_submit_looks_for_the_marks_or_else_for_the_program_that_slurm_would_run():
    def script(config):
        contributed = {"notifications_slurm_contribution": notifications.plan(variables())["contribution"]}
        return Planned({"config": config}, run={"contributed": contributed}).files["/etc/slurm/job_submit.lua"]

    assert all(f'"{path}"' in script({}) for path in (settings.MAIL_MARK, f"{settings.USER_MARKS}/%d"))
    assert 'if exists("/opt/smail") then return end' in script({"MailProg": "/opt/smail"})
