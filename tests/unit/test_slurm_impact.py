"""Which waiting jobs a change strands, and what a change is compared with."""

import re

import pytest
from builders import Cluster, Planned, gpu, on_disk, queued
from fake_slurm import FakeSlurm, job_row

from plugins.module_utils.errors import Refusal
from plugins.module_utils.slurm import syntax
from plugins.module_utils.slurm.gather import queue

BEFORE = {"shards": 2, "config": {"Features": "fast,big"}, "max_time": "3d"}


def change(variables, jobs, before=BEFORE, **more):
    first = Planned(before)
    state = {"saved_cluster": "gpunode", "in_use": True, "history": [first.plan["applied"]], "slurmdbd_conf": "ours"}
    return Planned(before | variables, files=on_disk(slurm_conf=first.text), queue=jobs, **state | more)


@pytest.mark.parametrize(
    ("variables", "more", "asked", "lacking"),
    [
        ({"shards": 0}, {}, {"gres": {"shard": 1}}, "shard:1"),
        ({"config": {"Features": "big"}}, {}, {"features": "fast&big"}, "the feature fast&big"),
        ({"gpu_count": 7}, {"gpus": 7}, {"gres": {"gpu": 8}}, "gpu:8"),
        ({}, {"gpus": [gpu(minor, "A40") for minor in range(8)]}, {"gres": {"gpu": 1, "gpu:h100": 1}}, "gpu:h100:1"),
        ({"reserved_memory_mib": "1T"}, {}, {"memory_mib": 1500000}, "1500000 MiB"),
        ({"config": {"CoresPerSocket": 4}}, {}, {"cpus": 100}, "100 CPUs"),
        ({"max_time": "1d"}, {}, {"minutes": 2880}, "2880 minutes"),
        ({"accounting": True, "gpu_limit": 2}, {}, {"gres": {"gpu": 4}}, "more than 2 GPUs"),
    ],
)
def test_a_change_that_strands_a_waiting_job_names_it(variables, more, asked, lacking):
    with pytest.raises(Refusal, match=re.escape(f"ask for {lacking} could never start (job 8)")):
        change(variables, [queued("7"), queued("8", **asked)], **more)
    assert change(variables, [queued("7")], **more).text
    assert "(job 8)" in change(variables | {"force": True}, [queued("8", **asked)], **more).plan["changes"][-1]


@pytest.mark.parametrize(
    ("variables", "asked"),
    [
        ({"config": {"Features": "big"}}, {"features": "fast|big"}),
        ({"max_time": "1d"}, {"minutes": 3 * 1440}),
        ({"shards": 0}, {"gres": {"gpu": 9}}),
    ],
)
def test_a_job_that_still_fits_or_never_did_is_no_obstacle(variables, asked):
    assert change(variables, [queued(**asked)]).text


def test_the_loaded_configuration_counts_and_not_the_file():
    loaded = syntax.parse_lines(Planned({**BEFORE, "config": {"SelectType": "select/linear"}}).text)
    with pytest.raises(Refusal, match=r"a new SelectType would kill the running jobs \(job 7\)"):
        change({}, [queued(running=True)], loaded=loaded)


def test_a_checkpoint_is_no_way_back_once_jobs_depend_on_the_newer_files():
    two = {"partitions": [{"name": "gpu"}, {"name": "new"}]}
    old, jobs = Planned().text, [queued(partitions=["new"])]
    assert not change({"max_time": "1d"}, [queued()], two, checkpoint=old).plan["renew_checkpoint"]
    assert change({"max_time": "1d"}, jobs, two, checkpoint=old).plan["renew_checkpoint"]


def test_a_node_whose_driver_needs_repair_keeps_its_line_until_all_plan_again():
    first = Cluster(2)
    text = first.plan()["shared"]["slurm_conf"]
    later = Cluster(2, files=on_disk(slurm_conf=text), stored=first.plans["node0"]["record"])
    for facts in later.hosts.values():
        facts["gpus"]["gpus"] = []
    assert later.plan(without_driver=["node0", "node1"])["shared"]["slurm_conf"] == text
    first.plan(without_driver=["node1"])
    assert [plan["provisional"] for plan in first.plans.values()] == [True, True]


@pytest.mark.parametrize(
    ("text", "minutes"),
    [
        ("90", 90),
        ("1:30", 2),
        ("4:00:00", 240),
        ("2-12", 3600),
        ("1-0:30", 1470),
        ("1-00:00:01", 1441),
        ("UNLIMITED", None),
    ],
)
def test_slurms_times(text, minutes):
    assert syntax.minutes(text) == minutes


@pytest.mark.parametrize("request_text", ["gres:gpu:h100:2", "gres/gpu:h100:2", "gres/gpu:h100=2", "gpu:h100:2"])
def test_a_request_in_the_spelling_of_each_release(request_text):
    slurm, asked = (
        FakeSlurm(),
        {"tres-per-job": "N/A", "tres-per-node": request_text, "tres-alloc": "cpu=8,mem=1.50G,node=2"},
    )
    slurm.job_rows = [job_row(1, NumNodes="2-4", NumCPUs="8", **asked)]
    (jobs,) = queue.grouped(slurm.jobs())
    assert (jobs["gres"], jobs["memory_mib"]) == ({"gpu": 4, "gpu:h100": 4}, 1536)


@pytest.mark.parametrize(
    ("saved", "version", "message"),
    [
        (42, "22.05.8", "24.11 saved the queue, and Slurm 22.05 cannot"),
        (38, "24.11.5", "Install 23.11 first"),
        (33, "22.05.8", "Slurm 18.08 saved the queue"),
    ],
)
def test_a_slurm_that_cannot_read_the_saved_queue_is_not_started(saved, version, message):
    with pytest.raises(Refusal, match=message):
        Planned(state_version=saved, version=version)
    assert Planned(state_version=42, version="26.05.3").text
