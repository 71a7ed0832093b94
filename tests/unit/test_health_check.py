"""Reading anyone's Slurm files, and judging drift and bandwidth."""

import pytest
from builders import SHARED, gpu, gpu_info, needs_shared

from plugins.module_utils.errors import Fault, Refusal
from plugins.module_utils.hardware import diagnosis, links
from plugins.module_utils.report import drift, findings, speeds
from plugins.module_utils.slurm import syntax
from plugins.module_utils.slurm.config import Config
from plugins.module_utils.slurm.confinement import Obstacle
from plugins.plugin_utils.report.checks import with_required

CLUSTER = """
SlurmctldHost=head(10.0.0.1)
SlurmctldHost=spare
SelectTypeParameters=CR_Core_Memory
NodeName=DEFAULT RealMemory=500 CoresPerSocket=8 Gres=gpu:a100:2(S:0-1),mps:200
NodeName=n[08-10] NodeHostname=gpu[1-3]
NodeSet=some Nodes=n[09-10]
PartitionName=DEFAULT DefMemPerCPU=10
PartitionName=all Nodes=ALL
PartitionName=set Nodes=some DefMemPerCPU=0
"""
TOPOLOGY = {
    "memory_mib": 1000,
    "memory_limit_mib": None,
    "cores_per_socket": 8,
    "equal_sockets": True,
    "numa_nodes": [{"id": 0, "sockets": [0]}, {"id": 1, "sockets": [1]}],
}
GPUS = gpu_info([gpu(at, "NVIDIA A100-SXM4-80GB", numa_node=at) for at in range(2)])


def only(found):
    (finding,) = found
    return finding["status"], " ".join([*finding["evidence"], finding["cure"]])


def test_host_lists():
    assert syntax.host_list("r[1-2]n[09-10,12],login") == [
        "r1n09",
        "r1n10",
        "r1n12",
        "r2n09",
        "r2n10",
        "r2n12",
        "login",
    ]


@pytest.mark.parametrize(
    ("hostname", "node", "daemons", "partitions"),
    [
        ("gpu1.example.org", "n08", ["slurmd"], ["all"]),
        ("gpu3", "n10", ["slurmd"], ["all", "set"]),
        ("spare", "", ["slurmctld"], ["all"]),
        ("login", "", [], ["all"]),
    ],
)
def test_a_hosts_place(hostname, node, daemons, partitions):
    place = Config(CLUSTER, hostname)
    assert (place.node, place.daemons, list(place.partitions)) == (node, daemons, partitions)
    assert (place.controller, place.in_cluster) == (("head", "10.0.0.1"), True)


def test_a_single_node_that_was_renamed_is_still_its_own():
    place = Config("SlurmctldHost=old(127.0.1.1)\nNodeName=old", "new")
    assert (place.node, place.daemons, place.in_cluster) == ("old", ["slurmctld", "slurmd"], False)


@pytest.mark.parametrize(
    ("text", "status", "words"),
    [
        ("AutoDetect=nvml", "passed", "agree on 2 GPUs"),
        ("Name=gpu Type=Tesla_A100_80GB File=/dev/nvidia[0-1]", "passed", "agree"),
        ("Name=gpu Type=fast1 File=/dev/nvidia0 Cores=0-3\nName=gpu File=/dev/nvidia1 Cores=8-15", "passed", "agree"),
        ("NodeName=n09 Name=gpu File=/dev/nvidia[0-1]", "failed", "/dev/nvidia0 (a100) is not in gres.conf"),
        ("Name=gpu File=/dev/nvidia[0-2]", "failed", "lists /dev/nvidia2, which is not a GPU"),
        ("Name=gpu Type=v100 File=/dev/nvidia[0-1]", "failed", "the type v100"),
        (
            "Name=gpu File=/dev/nvidia[0-1] Cores=0-7",
            "failed",
            "/dev/nvidia1 to the cores 0-7, and its socket has 8-15",
        ),
    ],
)
def test_gres_conf_against_the_hardware(text, status, words):
    found = only(drift.gpus(Config(CLUSTER, "gpu1"), text, GPUS, TOPOLOGY, False))
    assert found[0] == status
    assert words in found[1]


def test_a_gpu_that_is_gone_from_a_host_of_ours():
    one = {**GPUS, "gpus": GPUS["gpus"][:1]}
    said = only(drift.gpus(Config(CLUSTER, "gpu1"), "AutoDetect=nvml", one, TOPOLOGY, True))[1]
    assert "2 GPUs, and it has 1" in said
    assert "slurm_single_node_gpu_count=1" in said


@pytest.mark.parametrize(
    ("hostname", "more", "status", "words"),
    [
        ("gpu1", "", "passed", "all has DefMemPerCPU=10"),
        ("gpu3", "", "failed", "In set, a job that"),
        ("gpu3", "DefMemPerGPU=5", "failed", "a job without GPUs"),
        ("gpu3", "DefMemPerNode=UNLIMITED", "failed", "DefMemPerNode=250"),
        ("gpu3", "DefMemPerNode=7", "passed", "set has DefMemPerNode=7"),
        ("gpu3", "SelectTypeParameters=CR_Core", "passed", "does not share out memory"),
    ],
)
def test_memory_defaults(hostname, more, status, words):
    found = only(drift.memory_default(Config(CLUSTER + more, hostname), False, "23.11.4"))
    assert found[0] == status
    assert words in found[1]


@pytest.mark.parametrize(("version", "schedules"), [("21.08.5", False), ("22.05.8", False), ("23.11.4", True)])
def test_a_slurm_conf_without_select_keys_is_read_as_its_release_reads_it(version, schedules):
    assert drift.schedules_memory(Config("NodeName=a", "a"), version) == schedules
    assert drift.schedules_memory(Config("SelectTypeParameters=CR_Core_Memory\nNodeName=a", "a"), version) == schedules


@pytest.mark.parametrize(
    ("stated", "status"), [("RealMemory=1000", "passed"), ("RealMemory=1001", "failed"), ("", "failed")]
)
def test_real_memory(stated, status):
    assert only(drift.real_memory(Config(f"NodeName=a {stated}", "a"), TOPOLOGY, False, "23.11.4"))[0] == status


@pytest.mark.parametrize(
    ("plugin", "cgroup", "obstacle", "status"),
    [
        ("task/cgroup", "ConstrainDevices=Yes", None, "passed"),
        ("task/cgroup", "#ConstrainDevices=yes", None, "failed"),
        ("task/affinity", "ConstrainDevices=yes", None, "failed"),
        ("task/none", "", Obstacle("the host has no systemd", "Use another."), "not_provable"),
    ],
)
def test_confinement(plugin, cgroup, obstacle, status):
    assert only(drift.devices(Config(f"{CLUSTER}TaskPlugin={plugin}", "gpu1"), cgroup, obstacle, False))[0] == status


@pytest.mark.parametrize(
    ("lanes", "rate", "status", "words"),
    [
        (16, 26.0, "passed", "26.0 GB/s, where PCIe 4 x16 carries 31.5"),
        (16, 6.0, "failed", "should give 31.5"),
        (8, 13.0, "failed", "runs on 8 of its 16 PCIe lanes"),
        (8, 26.0, "passed", "arrived intact"),
    ],
)
def test_bandwidth_beside_the_link(lanes, rate, status, words):
    gpu = {"index": 0, "pcie": {"generation": 4, "lanes": lanes, "most_lanes": 16}}
    found = only(speeds.judge([gpu], speeds.with_host(gpu, [rate, rate])))
    assert found[0] == status
    assert words in found[1]


def test_the_chosen_pairs_cover_every_idle_gpu():
    rows = [f"GPU{own} " + " ".join("X" if own == other else "NV18" for other in range(4)) + " PIX" for own in range(4)]
    pairs = links.nvlinks("\n".join(rows), "\t Link 0: 26.562 GB/s\n\t Link 1: <inactive>")
    assert (len(pairs), pairs[0]["gb_per_s"]) == (6, 478.1)
    assert [pair["gpus"] for pair in speeds.covering_pairs(pairs, [0, 2, 3])] == [[0, 2], [0, 3]]


@needs_shared
def test_links_of_captured_hosts():
    topologies = (SHARED / f"nvidia-smi-text/topo-{name}.txt" for name in ("dgx-a100-12nic", "v100-8gpu-driver440"))
    assert [len(links.nvlinks(path.read_text(), "")) for path in topologies] == [28, 16]
    (link,) = links.pcie((SHARED / "h200/nvidia-smi.xml").read_text())
    assert link == {"generation": 5, "lanes": 16, "most_lanes": 16, "busy": False}
    for path in SHARED.glob("nvidia-smi-xml/*.xml"):
        assert all(each["lanes"] in (None, 1, 4, 8, 16) for each in links.pcie(path.read_text()))


@pytest.mark.parametrize(
    "said", [None, "version mismatch", "GPU is lost", "No devices were found", "Segmentation fault"]
)
def test_each_driver_problem_has_a_cause_and_a_fix(said):
    status, found = diagnosis.diagnose(said, None, ["0000:01:00.0"])
    cause, fix = diagnosis.cause_and_fix(status, diagnosis.problem(status, found))
    assert cause == found
    assert cause.endswith(".")
    assert fix.split()[0] in ("Install", "Reboot.", "Look", "Run")


@pytest.mark.parametrize(
    ("error", "fix"),
    [(Fault("a", "b", "c"), "b"), (Refusal("a\nc"), "usual"), (KeyError("a"), "Report this, with a snapshot.")],
)
def test_a_check_that_fails_in_any_way_gives_a_finding(error, fix):
    def work():
        raise error

    assert [(each["status"], each["cure"]) for each in findings.guarded("gpu.kernel", work, "usual")] == [
        ("failed", fix)
    ]


def test_a_required_area_that_the_host_lacks_fails():
    found = with_required(findings.not_provable("gpu.kernel", "busy"), ["rdma"])
    assert [(each["check"], each["status"]) for each in found] == [
        ("gpu.kernel", "not_provable"),
        ("rdma.transfer", "failed"),
    ]


@pytest.mark.parametrize("name", ["host", "host.examined"])
def test_requiring_the_examination_itself_does_not_fail_a_healthy_host(name):
    found = findings.passed("gpu.kernel", "it ran")
    assert with_required(found, [name]) == found
