"""What a run says about its changes, what it remembers, and what it suggests for somebody else's files."""

import json
import re

import pytest
import yaml
from builders import Planned, on_disk

from plugins.module_utils.errors import Refusal

LAB = {
    "partitions": [{"name": "short", "MaxTime": "4:00:00"}, {"name": "long", "MaxTime": "3-00:00:00"}],
    "config": {"KillWait": 5, "JobCompPass": "hunter2"},
}
THEIRS = """
clustername=lab
SlurmctldHost=dgx
maxjobcount=77
AccountingStoragePass=hunter2
NodeName=dgx CPUs=224 Feature=fast State=UNKNOWN Gres=gpu:8
PartitionName=DEFAULT MaxTime=4:00:00
PartitionName=theirs Nodes=ALL Default=YES
"""


def after(first, variables, older=(), **more):
    state = {"files": on_disk(slurm_conf=first.text), "in_use": True, "history": [first.plan["applied"], *older]}
    return Planned(variables, stored=first.plan["record"], slurmdbd_conf="ours", **state, **more)


def test_changes_are_shown_key_by_key_and_without_secrets():
    changes = after(Planned(LAB), {"partitions": [{"name": "long"}]}).plan["changes"]
    assert [line[12:] for line in changes if re.match("slurm.conf: (?!SchedulerParameters)", line)] == [
        "KillWait: 5 -> 60",
        "JobCompPass: (hidden) -> (unset)",
        "Remove the partition short (Nodes=dgx MaxTime=4:00:00 State=UP TRESBillingWeights=CPU=1,GRES/gpu=100 "
        "Default=YES)",
        "MaxTime of long: 3-00:00:00 -> INFINITE",
        "Default of long: (unset) -> YES",
    ]
    assert "Write /etc/slurm/slurm.conf" not in changes


def test_a_missing_variable_is_named_unless_it_is_set_to_its_default():
    first = Planned(LAB | {"force": True})
    assert after(first, {}).plan["dropped"] == ["slurm_single_node_partitions", "slurm_single_node_config"]
    named = {"named": ["slurm_single_node_partitions"]}
    assert after(first, {"partitions": []}, run=named).plan["dropped"] == ["slurm_single_node_config"]


def test_the_history_has_no_secret_and_no_entry_for_a_repeated_run():
    first = Planned(LAB)
    assert "hunter2" not in json.dumps(first.plan["applied"])
    assert after(first, LAB).plan["applied"] is None


def test_going_back_ignores_the_variables_and_keeps_the_secret_in_force():
    first, changed = Planned(LAB), {"max_time": "1d", "config": {"JobCompPass": "hunter2"}}
    assert after(Planned(changed), changed, [first.plan["applied"]], run={"steps_back": "1"}).text == first.text
    with pytest.raises(Refusal, match="gpunode_rollback_steps is 1: the history has only 0 earlier"):
        after(first, {}, run={"steps_back": 1})


def test_the_refusal_of_a_foreign_file_has_the_variables_that_keep_it():
    with pytest.raises(Refusal) as refusal:
        Planned(files=on_disk(slurm_conf=THEIRS))
    assert yaml.safe_load(str(refusal.value).partition("settings:")[2]) == {
        "slurm_single_node_config": {
            "maxjobcount": "77",
            "AccountingStoragePass": "(hidden)",
            "CPUs": "224",
            "Feature": "fast",
        },
        "slurm_single_node_partitions": [{"name": "theirs", "MaxTime": "4:00:00", "Default": "YES"}],
    }


def test_one_node_does_not_take_over_a_clusters_file():
    with pytest.raises(Refusal, match="describes a cluster of 3 nodes"):
        Planned({"replace_config": True}, in_use=True, files=on_disk(slurm_conf=f"{THEIRS}NodeName=other[1-2]"))


@pytest.mark.parametrize(
    "text",
    [
        "partitions: [{name: a, MaxTime: 4:00:00}]",
        "partitions: [{name: a, defaulttime: 30:00}]",
        "partitions: [{name: a, MaxTime: 23:59:59}]",
        "config: {PreemptExemptTime: 1:00:00}",
    ],
)
def test_an_unquoted_time_is_refused(text):
    with pytest.raises(Refusal, match="YAML makes that number of an unquoted time"):
        Planned(yaml.safe_load(text))


@pytest.mark.parametrize("minutes", [60, 480, 1440, 10080, "14400"])
def test_plain_minutes_still_pass(minutes):
    assert Planned({"partitions": [{"name": "a", "MaxTime": minutes}]}).partitions["a"]["maxtime"] == str(minutes)
