"""Which GPUs Slurm gets, on ordinary hosts and on unusual ones."""

import contextlib
import re
import shutil

import pytest
from builders import SHARED, Planned, gpu, gpu_info, mig, needs_shared, sysfs
from hosts import standin
from hosts.sysfs import write_tree

from plugins.module_utils.errors import Refusal
from plugins.module_utils.hardware import gpus, topology
from plugins.module_utils.report import drift
from plugins.module_utils.slurm.config import Config

CASES = SHARED.parent / "cases"
FOUR = [gpu(at, uuid=f"GPU-{at}a", pci_address=f"0000:4{at}:00.0") for at in range(4)]
DISPLAY = gpu(4, "NVIDIA T400", memory_mib=2048, pci_address="0000:c1:00.0")


def files_of(planned):
    return re.findall(r"File=(\S+)", planned.gres)


def observed(folder, report, more=None):
    return gpus.observe(write_tree(folder, {"nvidia-smi.xml": report, **(more or {})}), 60)


@pytest.mark.parametrize("given", [1, "1", ["01"], ["gpu-1A"], ["0000:41:00.0"], ["00000000:41:00.0"], ["41:00.0"]])
def test_a_gpu_is_excluded_by_its_index_uuid_or_address_and_the_others_share_its_part(given):
    planned = Planned({"exclude_gpus": given}, FOUR)
    assert files_of(planned) == ["/dev/nvidia0", "/dev/nvidia2", "/dev/nvidia3"]
    assert planned.node["gres"] == "gpu:h100:3"
    assert planned.shares["gpu"] == Planned(gpus=3).shares["gpu"]
    assert "GPU 1 (NVIDIA H100 80GB HBM3) is not scheduled, because it is excluded." in planned.notes


@pytest.mark.parametrize(("given", "fix"), [([7], "no such GPU. It has: 0 "), (["first"], "give the index, the UUID")])
def test_an_exclusion_that_names_no_gpu_is_refused(given, fix):
    with pytest.raises(Refusal, match=rf"slurm_single_node_exclude_gpus\[0\].*{fix}"):
        Planned({"exclude_gpus": given}, FOUR)


def test_an_exclusion_needs_no_gpu_count_on_a_host_that_is_set_up():
    assert len(files_of(Planned({"exclude_gpus": [0]}, FOUR, **Planned(gpus=FOUR).applied()))) == 3


def test_a_display_adapter_is_left_out_unless_it_is_counted_or_was_scheduled_before():
    planned, counted = Planned(gpus=[*FOUR, DISPLAY]), Planned({"gpu_count": 5}, [*FOUR, DISPLAY])
    assert (len(files_of(planned)), len(files_of(counted))) == (4, 5)
    assert "GPU 4 (NVIDIA T400) is not scheduled, because it only drives a display." in planned.notes
    kept = Planned(gpus=[*FOUR, DISPLAY], **counted.applied())
    assert kept.files == {}
    assert "seems to be for a display" in kept.notes
    assert len(files_of(Planned(gpus=[DISPLAY]))) == 1


@pytest.mark.parametrize(("variables", "excluded"), [({}, []), ({"exclude_gpus": [2]}, ["2"])])
def test_the_report_agrees_with_the_role(variables, excluded):
    seen, cpus = gpu_info([*FOUR, DISPLAY]), {"cores_per_socket": 56, "equal_sockets": True, "numa_nodes": []}
    planned = Planned(variables, seen)
    (finding,) = drift.gpus(Config(planned.text, "dgx"), planned.gres, seen, cpus, False, excluded)
    assert finding["status"] == "passed"


def test_a_gpu_that_is_listed_as_lost_is_named_and_can_be_left_out(tmp_path):
    report = standin.busy_report(4, {2: standin.activity().replace("41 C", "GPU is lost")})
    seen = observed(tmp_path, report)
    with pytest.raises(Refusal, match=r"GPU 2 at 00a1:02:00.0 fell off the bus.*gpu_count=3.*exclude_gpus"):
        Planned(gpus=seen)
    for variables in ({"gpu_count": 3}, {"exclude_gpus": ["00a1:02:00.0"]}):
        assert files_of(Planned(variables, seen)) == ["/dev/nvidia0", "/dev/nvidia1", "/dev/nvidia2"]


def test_a_gpu_that_is_gone_is_named():
    before, left = Planned(gpus=FOUR).applied(), [FOUR[0], *FOUR[2:]]
    with pytest.raises(Refusal, match=re.escape("Missing: GPU-1a at 0000:41:00.0 (/dev/nvidia1).")):
        Planned(gpus=left, **before)
    assert len(files_of(Planned({"exclude_gpus": ["GPU-1a"]}, left, **before))) == 3


def test_an_older_card_that_the_driver_does_not_support_is_not_lost(tmp_path):
    bus = {}
    for address, device in (("00a1:00:00.0", "0x2330"), ("0000:02:00.0", "0x1d01")):
        folder = f"sys/bus/pci/devices/{address}"
        bus |= {f"{folder}/vendor": "0x10de", f"{folder}/class": "0x030000", f"{folder}/device": device}
    planned = Planned(gpus=observed(tmp_path, standin.report(1), bus))
    assert "This driver does not support the older card at 0000:02:00.0" in planned.notes


def test_gpu_memory_that_is_a_numa_node_is_not_main_memory(tmp_path):
    tree = sysfs([(0, [0]), (0, [1])], nodes={0: "0-1", 1: ""})
    tree["sys/devices/system/node/node1/meminfo"] = "Node 1 MemTotal: 2097152 kB"
    assert topology.observe(write_tree(tmp_path, tree))["memory_mib"] == 8192 - 2048


@pytest.mark.parametrize(
    ("mark", "platform"),
    [
        ("<driver_model><current_dm>WDDM</current_dm></driver_model>", "WSL"),
        ("<product_name>Orin (nvgpu)</product_name>", "Jetson"),
        ("<gpu_virtualization_mode><virtualization_mode>VGPU</virtualization_mode></gpu_virtualization_mode>", "vGPU"),
    ],
)
def test_a_host_whose_gpus_have_no_device_files_is_named_and_can_run_without_them(tmp_path, mark, platform):
    report = standin.report(1).replace("<minor_number>0", "<minor_number>N/A")
    seen = observed(tmp_path, report.replace("<product_name>", f"{mark}<product_name>"))
    with pytest.raises(Refusal, match=f"{platform}.*gpu_count=0"):
        Planned(gpus=seen)
    assert "gres" not in Planned({"gpu_count": 0}, seen).node


@pytest.mark.parametrize(
    ("pairs", "links"),
    [
        ([[0, 1], [2, 3]], ["-1,12,0,0", "12,-1,0,0", "0,0,-1,12", "0,0,12,-1"]),
        ([[one, other] for one in range(4) for other in range(one + 1, 4)], []),
        ([], []),
    ],
)
def test_links_are_written_where_only_some_gpus_are_bridged(pairs, links):
    seen = gpu_info(FOUR, nvlinks=[{"gpus": pair, "links": 12, "gb_per_s": None} for pair in pairs])
    assert re.findall(r"Links=(\S+)", Planned(gpus=seen).gres) == links


@pytest.mark.parametrize(("version", "warned"), [("23.02.7", False), ("23.11.4", True), ("23.11.7", False)])
def test_shards_come_with_a_warning_on_releases_that_mishandle_them(version, warned):
    notes = Planned({"shards": 4}, version=version).notes
    assert ["Before 23.11.5" in notes, "Before 23.11.7" in notes] == [warned] * 2


@needs_shared
def test_the_public_captures_of_unusual_hosts(tmp_path):
    station = Planned(gpus=gpus.observe(str(CASES / "display-gpu"), 60))
    assert (station.node["gres"], "only drives a display" in station.notes) == ("gpu:a100:4", True)
    shutil.unpack_archive(CASES / "old-display-card.tar.gz", tmp_path)
    assert "does not support the older card" in Planned(gpus=gpus.observe(f"{tmp_path}/old-display-card", 60)).notes
    assert topology.observe(str(CASES / "gpu-memory-as-numa"))["memory_mib"] == 120000
    wsl = gpus.observe(str(CASES / "wsl2"), 60)
    with pytest.raises(Refusal, match="WSL"):
        Planned(gpus=wsl)
    assert "WSL" in Planned({"gpu_count": 0}, wsl).notes


@pytest.mark.parametrize(("version", "is_refused"), [("22.05.8", True), ("24.11.5", False)])
def test_shards_beside_mig_devices_are_refused_where_slurm_miscounts_them(version, is_refused):
    with pytest.raises(Refusal, match="wrong MIG devices") if is_refused else contextlib.nullcontext():
        Planned({"shards": 2}, [gpu(0, mig=mig("3g.40gb")), FOUR[1]], version=version)
