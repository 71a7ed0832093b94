import re

import pytest
from builders import Planned, gpu, mig, on_disk, queued
from fake_slurm import node_record

from plugins.module_utils.errors import Refusal
from plugins.module_utils.slurm import answers, services, syntax
from plugins.module_utils.slurm.check import verdict

RUNNING, PENDING = [queued(running=True)], [queued()]


def changed(variables, queue=RUNNING, **more):
    return Planned(variables, files=on_disk(slurm_conf=Planned().text), saved_cluster="gpunode", queue=queue, **more)


@pytest.mark.parametrize(
    ("variables", "reloads"),
    [
        ({"config": {"KillWait": 5, "DefMemPerGPU": 100}}, True),
        ({"max_time": "2d", "partitions": [{"name": "gpu"}, {"name": "more"}]}, True),
        ({"config": {"MaxJobCount": 5}}, False),
        ({"config": {"Features": "fast"}}, False),
        ({"shards": 2}, False),
    ],
)
def test_only_some_changes_need_no_restart(variables, reloads):
    new, old = (services.restart_digest(syntax.parse_lines(Planned(each).text)) for each in (variables, {}))
    assert (new == old) == reloads


@pytest.mark.parametrize(
    ("variables", "loss", "pending_too"),
    [
        ({"config": {"AuthType": "auth/none"}}, "a new AuthType", False),
        ({"config": {"SlurmdSpoolDir": "/spool"}}, "a new SlurmdSpoolDir", False),
        ({"shards": 2}, "shards or cores on dgx", False),
        ({"partitions": [{"name": "other"}]}, "the partition gpu would be removed", True),
        ({"config": {"StateSaveLocation": "/state"}}, "leave the queue behind", True),
    ],
)
def test_a_change_that_costs_jobs_is_refused_unless_forced(variables, loss, pending_too):
    for queue in (RUNNING, None, *[PENDING] * pending_too):
        with pytest.raises(Refusal, match=loss):
            changed(variables, queue)
    assert changed({**variables, "force": "yes"}).text
    assert pending_too or changed(variables, PENDING).text


def test_after_a_killed_run_the_files_that_last_worked_are_what_counts():
    risky = {"partitions": [{"name": "other"}]}
    for queue in (RUNNING, None):
        state = {"saved_cluster": "gpunode", "queue": queue, "checkpoint": Planned().text}
        with pytest.raises(Refusal, match="the partition gpu"):
            Planned(risky, files=on_disk(slurm_conf=Planned(risky).text), **state)


@pytest.mark.parametrize(
    ("given", "text"), [("2d", "2880"), ("12 Hours", "720"), ("90min", "90"), ("1-12:00", "1-12:00")]
)
def test_a_time_limit_as_people_write_it(given, text):
    assert Planned({"max_time": given}).partitions["gpu"]["maxtime"] == text


@pytest.mark.parametrize(
    ("variables", "system", "message"),
    [
        ({"max_time": 14400}, {}, "slurm_single_node_max_time is 14400: give a time with its unit"),
        ({"shards": 4}, {"version": "21.08.5"}, "Use 22.05 or newer"),
        ({"gpu_limit": 2}, {"in_use": True}, "slurm_single_node_accounting=true"),
        ({"accounting": True}, {"slurmdbd_conf": "foreign"}, "slurmdbd.conf was not written by"),
        ({"accounting": True, "users": "a;b"}, {}, "slurm_single_node_users is 'a;b'"),
    ],
)
def test_refusals(variables, system, message):
    with pytest.raises(Refusal, match=re.escape(message)):
        Planned(variables, **system)


def test_the_memory_default_follows_the_schedulable_units():
    gpus = [gpu(0), gpu(1, mig=mig("2g.20gb", "2g.20gb", "2g.20gb"))]
    planned = Planned({"shards": 7, "gpu_count": 1, "memory_policy": "per_gpu"}, gpus)
    memory = int(planned.node["realmemory"])
    assert Planned({"shards": 7}, gpus).shares["gpu"].memory_mib == (memory - memory // 16) // 4
    assert (planned.conf["defmempergpu"], planned.conf["defmempernode"]) == (str(memory // 4), str(memory // 10))


def test_accounting_stays_when_its_variable_is_forgotten_and_knows_who_has_jobs():
    state = {"files": on_disk(slurm_conf=Planned({"accounting": True}).text), "slurmdbd_conf": "ours", "queue": RUNNING}
    kept = Planned(**state).plan
    assert ("slurmdbd" in kept["daemons"], kept["users"]) == (True, ["ldapuser"])
    ended = Planned({"accounting": False}, **state)
    assert "accountingstoragetype" not in ended.conf
    assert (ended.plan["daemons"], ended.plan["start"]) == (["slurmctld", "slurmd"], True)


@pytest.mark.parametrize(
    ("state", "reason", "held"),
    [
        ("IDLE+DRAIN", "new fans", True),
        ("DOWN", "moving", True),
        ("IDLE+DRAIN", "gpunode health: gone", False),
        ("IDLE+DRAIN", "Low RealMemory", False),
        ("IDLE+DRAIN+INVALID_REG", "new fans", False),
    ],
)
def test_an_admins_drain_is_told_from_the_others(state, reason, held):
    assert verdict.held_by_admin(answers.node(node_record(state=state, reason=reason))) == held
