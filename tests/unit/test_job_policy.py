"""The shares of a job, the lab's queues and limits, and MIG layouts, as they are planned."""

import pytest
from builders import Cluster, Planned, gpu, mig, on_disk, shares_of, topology

from plugins.module_utils.errors import Refusal

SCRIPT = "/etc/slurm/job_submit.lua"


def test_slurm_conf_keeps_the_base_and_the_script_has_the_shares():
    planned = Planned({"reserved_memory_mib": 0})
    assert {key: value for key, value in planned.conf.items() if key.startswith("def")} == {"defmempernode": "257989"}
    assert (planned.conf["jobsubmitplugins"], planned.shares["gpu"][:4]) == ("lua", (8, 13, 2, 241865))


@pytest.mark.parametrize("gpus", [1, 2, 3, 4, 6, 8, 10])
def test_a_gpu_gets_most_of_an_even_share_and_a_small_job_fits_beside_them_all(gpus):
    for cores in range(8 * gpus, 8 * gpus + 40):
        planned = Planned(gpus=gpus, cpus=topology(1, cores))
        share, memory = planned.shares["gpu"], int(planned.node["realmemory"])
        assert 0.85 * cores <= share.cores * gpus < cores
        assert 0.85 * memory <= share.memory_mib * gpus <= memory - share.memory_per_cpu_mib * share.threads


@pytest.mark.parametrize("variables", [{}, {"cpu_jobs": {"cores": 1, "memory_mib": 1000}}])
@pytest.mark.parametrize("cores", [2, 7, 8, 9])
def test_the_default_cores_of_all_gpus_fit_on_the_node(variables, cores):
    share = Planned(variables, cpus=topology(1, cores)).shares["gpu"]
    assert share.cores * 8 <= cores
    assert share.memory_mib > 0


def test_a_host_that_is_set_up_keeps_its_policy_until_it_is_asked():
    before = Planned({"memory_policy": "per_gpu"})
    kept = Planned(**before.applied())
    assert "defmempergpu" in before.conf
    assert kept.files == {}
    assert "set slurm_single_node_memory_policy=flexible" in kept.notes
    assert "defmempergpu" not in Planned({"memory_policy": "flexible"}, **before.applied()).conf


@pytest.mark.parametrize(
    ("system", "cause"),
    [
        ({"plugins": ["cgroup_v2"]}, "this Slurm has no job_submit/lua plugin"),
        ({"files": on_disk() | {SCRIPT: {"content": "-- ours", "owner": "root", "mode": "0644"}}}, "the site's own"),
    ],
)
def test_where_the_script_cannot_be_used_the_summary_says_what_is_lost(system, cause):
    planned = Planned(**system)
    assert ("defmempergpu" in planned.conf, SCRIPT in planned.files) == (True, False)
    assert cause in planned.notes
    assert "A GPU can stand idle" in planned.notes


def test_a_default_of_the_sites_own_wins():
    share = Planned({"config": {"DefCpuPerGPU": 4}}).shares["gpu"]
    assert (share.cores, share.memory_mib > 0) == (0, True)


def test_a_partition_of_mixed_nodes_has_the_smaller_share():
    partitions = [{"name": "all"}, {"name": "small", "Nodes": "node1"}]
    shares = shares_of(Cluster(2, {"partitions": partitions}).plan())
    assert [(shares[name].cores, shares[name].nodes) for name in ("all", "small")] == [(13, 2), (27, 1)]


def test_the_two_queues():
    planned = Planned({"debug_queue": {"max_time": "1h"}, "preemptible_queue": "yes"})
    debug, preemptible = planned.partitions["debug"], planned.partitions["preemptible"]
    assert (debug["maxtime"], debug["prioritytier"], planned.partitions["gpu"]["default"]) == ("60", "10", "YES")
    assert (preemptible["preemptmode"], planned.partitions["DEFAULT"]["preemptmode"]) == ("REQUEUE", "OFF")


def test_a_mig_layout_is_planned_only_where_it_differs():
    divided = gpu(0, mig=mig("3g.40gb", "1g.10gb"))
    planned = Planned({"mig_layout": {"0": ["1g.10gb", "3G.40GB"], 1: ["7g.80gb"]}}, [divided, gpu(1)])
    assert [change for change in planned.plan["changes"] if "Divide" in change] == ["Divide GPU 1 into 7g.80gb"]


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"debug_queue": {"time": "1h"}}, "slurm_single_node_debug_queue.*time"),
        ({"debug_queue": {"name": "a"}, "preemptible_queue": {"name": "a"}}, "has that name"),
        ({"accounting": True, "queue_gpu_limits": {"debgu": 1}}, "debgu.*no such queue"),
        ({"accounting": True, "user_gpu_limits": {"alice": "many"}}, "user_gpu_limits.alice.*many"),
        ({"accounting": False, "user_gpu_limits": {"alice": 2}}, "slurm_single_node_accounting"),
        ({"mig_layout": {0: ["4g.40gb", "4g.40gb"]}}, "at most 7 slices"),
        ({"mig_layout": {0: ["half"]}}, "such as 3g.40gb"),
        ({"mig_layout": {9: ["1g.10gb"]}}, "no such GPU"),
    ],
)
def test_wrong_variables(variables, message):
    with pytest.raises(Refusal, match=message):
        Planned(variables)
