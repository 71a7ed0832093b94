import re

import pytest
from builders import Planned, gpu, gres_conf, on_disk, topology

from plugins.module_utils.errors import Refusal

PER_GPU = {"memory_policy": "per_gpu"}


def test_a_dgx_h100():
    planned = Planned({"reserved_memory_mib": 0, **PER_GPU})
    assert [planned.conf[key] for key in ("defmempernode", "defmempergpu", "defcpupergpu")] == [
        "257989",
        "257989",
        "28",
    ]
    assert planned.node == {
        "nodename": "dgx",
        "nodeaddr": "127.0.0.1",
        "sockets": "2",
        "corespersocket": "56",
        "threadspercore": "2",
        "realmemory": "2063917",
        "gres": "gpu:h100:8",
    }
    assert planned.partitions["gpu"]["default"] == "YES"
    assert planned.cgroup["constraindevices"] == "yes"


def test_with_one_gpu_a_cpu_job_still_gets_only_a_part():
    planned = Planned(gpus=1)
    assert int(planned.conf["defmempernode"]) == int(planned.node["realmemory"]) // 2


def test_the_per_node_policy_sets_one_key():
    conf = Planned({"memory_policy": "Per-Node", "reserved_memory_mib": "0"}).conf
    assert {key: value for key, value in conf.items() if key.startswith("def")} == {"defmempernode": "257989"}


def test_a_host_without_gpus():
    planned = Planned(gpus=0)
    assert "grestypes" not in planned.conf
    assert int(planned.conf["defmempercpu"]) == int(planned.node["realmemory"]) // 224
    assert "no GPU" in planned.plan["summary"]["found"][0]


def test_fewer_cores_than_gpus():
    planned = Planned(cpus=topology(1, 4, 2))
    assert "only 4 one-GPU jobs fit" in planned.notes
    assert "defcpupergpu" not in planned.conf


@pytest.mark.parametrize(
    ("nodes", "width", "cpus", "tied"),
    [([0], 16, "32", True), ([0] * 8, 16, "4", True), ([0, 0, 0, 1], 12, "8", True), ([0] * 8, 4, "2", False)],
)
def test_default_cpus_fit_on_the_gpus_own_socket(nodes, width, cpus, tied):
    planned = Planned(PER_GPU, [gpu(minor, numa_node=node) for minor, node in enumerate(nodes)], topology(2, width))
    assert (planned.conf["defcpupergpu"], "Cores=" in planned.gres) == (cpus, tied)


def test_a_containers_limits_size_the_node():
    planned = Planned(cpus=topology(cpu_limit=6, memory_limit_mib=8192))
    assert [planned.node[key] for key in ("sockets", "corespersocket", "realmemory")] == ["1", "6", "7168"]
    assert planned.cgroup["constraincores"] == "no"


@pytest.mark.parametrize(("version", "parameters"), [("22.05.8", None), ("23.02.7", "allow_ecores")])
def test_efficiency_cores_count(version, parameters):
    assert Planned(cpus=topology(hybrid=True), version=version).conf.get("slurmdparameters") == parameters


@pytest.mark.parametrize(
    ("system", "plugin", "note"),
    [
        ({"version": "21.08.5"}, "cgroup/v1", "systemd.unified_cgroup_hierarchy=0"),
        ({"systemd": False}, "cgroup/v1", "no systemd"),
        ({"systemd": False, "version": "24.05.1"}, "disabled", "no systemd"),
        ({"cgroup_version": None, "version": "25.11.0"}, "disabled", "may not write cgroups"),
        ({"plugins": ["cgroup_v1"]}, "cgroup/v1", "no cgroup/v2 plugin"),
    ],
)
def test_where_jobs_cannot_be_confined(system, plugin, note):
    planned = Planned(**system)
    assert planned.cgroup == {"cgroupplugin": plugin}
    assert planned.conf["proctracktype"] == "proctrack/linuxproc"
    assert re.search(f"not confined.*{note}", planned.notes)


def test_old_slurm_confines_on_cgroup_v1():
    assert Planned(version="21.08.5", cgroup_version=1).conf["proctracktype"] == "proctrack/cgroup"


@pytest.mark.parametrize(
    ("system", "binding", "adds"),
    [
        ({}, "NoInAddrAny,NoCtldInAddrAny", None),
        ({"address": "127.0.1.1"}, "NoInAddrAny,NoCtldInAddrAny", "127.0.1.1/32"),
        ({"address": "127.0.1.1", "loopback_sources": ["127.0.1.1"]}, "NoInAddrAny,NoCtldInAddrAny", None),
        ({"address": "127.0.1.1", "net_admin": False}, "NoCtldInAddrAny", None),
        ({"has_second_address": False}, "NoInAddrAny,NoCtldInAddrAny", "127.0.1.1/32"),
        ({"address": "192.0.2.7"}, None, None),
        ({"address": None}, None, None),
    ],
)
def test_listening(system, binding, adds):
    planned = Planned(**system)
    assert planned.conf.get("communicationparameters") == binding
    assert planned.plan["address_command"][3:4] == ([adds] if adds else [])


def test_any_key_can_be_overridden_or_dropped_in_any_case():
    config = {"killwait": 5, "RETURNTOSERVICE": None, "DefMemPerCPU": "100", "Features": ["a", "b"], "UsePAM": False}
    planned = Planned({"config": config, "cgroup_config": {"constrainswapspace": None}})
    assert (planned.conf["killwait"], planned.conf["usepam"], planned.node["features"]) == ("5", "NO", "a,b")
    assert not {"returntoservice", "defmempernode"} & set(planned.conf)
    assert "constrainswapspace" not in planned.cgroup


def test_shares_and_locality_follow_an_overridden_node():
    config = {"RealMemory": 9000, "MemSpecLimit": 1000, "CoresPerSocket": 8}
    assert Planned({"config": config}).shares["gpu"][1:4] == (1, 2, 937)
    planned = Planned({"config": config, **PER_GPU})
    assert (planned.conf["defmempergpu"], planned.conf["defcpupergpu"]) == ("1000", "4")
    assert "Cores=" not in planned.gres


def test_partitions():
    planned = Planned({"partitions": [{"Name": "short", "maxtime": "1:00:00"}, {"name": "long", "Default": True}]})
    assert planned.partitions["short"]["maxtime"] == "1:00:00"
    assert [line.get("default") for line in planned.partitions.values()] == [None, "YES"]


def test_cores_and_memory_set_aside():
    variables = {"reserved_memory_mib": 0, "cpu_jobs": {"cores": "8", "memory_mib": "64G"}}
    assert Planned(variables).shares["gpu"][1:4] == (13, 2, (2063917 - 65536) // 8)
    planned = Planned(variables | PER_GPU)
    assert (planned.conf["defmempergpu"], planned.conf["defcpupergpu"]) == (str((2063917 - 65536) // 8), "26")
    assert (planned.partitions["cpu"]["maxcpuspernode"], planned.partitions["cpu"]["maxmempercpu"]) == ("16", "4096")
    assert planned.conf["jobsubmitplugins"] == "lua"
    assert "--partition=cpu" in Planned({"cpu_jobs": {"cores": 8, "memory_mib": 9999}}, plugins=["cgroup_v2"]).notes


def test_memory_that_drifts_changes_nothing_but_a_lost_module_does():
    first = Planned()
    for stored in (first.plan["record"], None):
        state = {"files": on_disk(slurm_conf=first.text), "stored": stored}
        assert Planned(cpus=topology(memory=2063917 - 900), **state).text == ""
        assert "1932845 MiB found" in Planned(cpus=topology(memory=2063917 - 131072), **state).text


@pytest.mark.parametrize("edit", [lambda text: "ClusterName=lab\n", lambda text: text + "MaxJobCount=9\n"])
def test_a_file_that_we_did_not_write_needs_the_users_word(edit):
    files = on_disk(slurm_conf=edit(Planned().text))
    with pytest.raises(Refusal, match=r"slurm\.conf \(.*replace_config=true"):
        Planned(files=files)
    assert Planned({"replace_config": "Yes"}, files=files).plan["files"][0]["backup"]


def test_a_replaced_configuration_keeps_its_cluster_and_queue():
    files = on_disk(slurm_conf="clustername=lab\nStateSaveLocation=/srv/state # ours\n")
    conf = Planned({"replace_config": True}, files=files).conf
    assert (conf["clustername"], conf["statesavelocation"]) == ("lab", "/srv/state")


def test_the_gpu_count_shrinks_only_on_the_users_word():
    files = on_disk(gres_conf=gres_conf([gpu(minor) for minor in range(8)], {}))
    with pytest.raises(Refusal, match=r"8 GPUs here, and would shrink to 7.*gpu_count=7"):
        Planned(gpus=7, files=files)
    with pytest.raises(Refusal, match="gpu_count is 7: 6 GPUs"):
        Planned({"gpu_count": 7}, gpus=6, files=files)
    assert Planned({"gpu_count": "7"}, gpus=7, files=files).node["gres"] == "gpu:h100:7"


def test_a_broken_driver_stops_a_first_run_too():
    with pytest.raises(Refusal, match=r"Reboot\. To go on with 0 GPUs"):
        Planned(gpus=0, problem="Reboot.")
    with pytest.raises(Refusal, match=r"Reseat it\. To go on with 1 GPU"):
        Planned(gpus=[gpu(0), gpu(None)], problem="Reseat it.")


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"reserved_memory_mib": 3000000}, "slurm_single_node_reserved_memory_mib is 3000000: the host has 2063917"),
        (
            {"memory_policy": "fair"},
            "slurm_single_node_memory_policy is 'fair': use one of auto, flexible, per_gpu, per_node",
        ),
        ({"partitions": [{"name": "a\nb"}]}, "partitions[0].name is 'a\\nb'"),
        ({"partitions": [{"name": "a"}, {"name": "a"}]}, "that name is taken"),
        ({"partitions": [{"MaxTime": 5}]}, "partitions[0].name is None"),
        ({"partitions": "gpu"}, "give a list"),
        ({"config": {"Max Jobs": 1}}, "A key of slurm_single_node_config is 'Max Jobs'"),
        ({"config": {"Prolog": "/a\nEpilog=/b"}}, "slurm_single_node_config.Prolog is"),
        ({"config": {"KillWait": 1, "killwait": 2}}, "twice"),
        ({"config": {"NodeName": "x"}}, "one by one"),
        ({"config": {"RealMemory": "lots"}}, "RealMemory is 'lots'"),
        ({"config": {"SlurmdLogFile": "/a { postrotate"}}, "absolute path"),
        ({"config": ["KillWait=1"]}, "give a dictionary"),
        ({"cpu_jobs": {"cores": 2}}, "both cores and memory_mib"),
        ({"cpu_jobs": {"cores": 112, "memory_mib": 999}}, "cpu_jobs.cores is 112"),
        ({"cpu_jobs": {"cores": 1, "memory_mib": "4T"}}, "cpu_jobs.memory_mib is 4194304"),
        ({"replace_config": "perhaps"}, "true or false"),
    ],
)
def test_wrong_variables(variables, message):
    with pytest.raises(Refusal, match=re.escape(message)):
        Planned(variables)


@pytest.mark.parametrize(
    ("system", "message"),
    [
        ({"unknown_system": "Arch Linux"}, "no list of Slurm's packages for Arch Linux"),
        ({"version": "20.11.9"}, "too old"),
        ({"has_second_address": False, "net_admin": False}, "only IPv4 address"),
        ({"saved_cluster": "lab"}, "belongs to the cluster 'lab'"),
    ],
)
def test_hosts_that_cannot_work(system, message):
    with pytest.raises(Refusal, match=message):
        Planned({"config": {"ClusterName": "new"}}, **system)
