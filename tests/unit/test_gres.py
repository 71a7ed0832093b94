from types import SimpleNamespace

import pytest
from builders import Planned, gpu, gres_conf, topology

from plugins.module_utils.errors import Refusal
from plugins.module_utils.slurm import config
from plugins.module_utils.slurm.apply import gres_file
from plugins.module_utils.slurm.plan import gres


@pytest.mark.parametrize(
    ("product", "name"),
    [
        ("NVIDIA H100 80GB HBM3", "h100"),
        ("NVIDIA H100 NVL", "h100_nvl"),
        ("NVIDIA A100-SXM4-80GB", "a100"),
        ("NVIDIA GeForce RTX 3090", "rtx_3090"),
        ("GeForce GTX 1070 Ti", "gtx_1070_ti"),
        ("Tesla V100S-PCIE-32GB", "v100s"),
        ("NVIDIA A10G", "a10g"),
        ("NVIDIA GB300", "gb300"),
        ("NVIDIA RTX 6000 Ada Generation", "rtx_6000_ada"),
        ("GeForce 940MX", "nvidia_940mx"),
        ("Graphics Device", "graphics_device"),
        (None, "nvidia"),
    ],
)
def test_types_are_readable(product, name):
    assert gres.type_name(product) == name


def test_files_follow_minors_and_cores_follow_sockets():
    listed = [gpu(5, numa_node=0), gpu("2", "NVIDIA GeForce RTX 3090", numa_node="1"), gpu(0)]
    assert gres_conf(listed, topology()).splitlines()[1:] == [
        "Name=gpu Type=h100 File=/dev/nvidia0",
        "Name=gpu Type=rtx_3090 File=/dev/nvidia2 Cores=56-111",
        "Name=gpu Type=h100 File=/dev/nvidia5 Cores=0-55",
    ]
    assert gres.node_gres(gres.devices(gres.validated(listed))) == "gpu:h100:2,gpu:rtx_3090:1"


@pytest.mark.parametrize(("smaller", "types"), [(40960, ["a100_40gb", "a100_80gb"]), (76000, ["a100", "a100"])])
def test_one_model_in_two_sizes(smaller, types):
    listed = [gpu(0, "NVIDIA A100", memory_mib=smaller), gpu(1, "NVIDIA A100", memory_mib=81920)]
    assert [device["type"] for device in gres.devices(gres.validated(listed))] == types


def test_a_mig_device_has_its_three_files_and_only_whole_gpus_have_shards():
    """The numbers are those that Slurm's own detection gives on an A100."""
    sliced = {"enabled": True, "devices": [{"gpu_instance_id": 7, "compute_instance_id": 0, "profile": "1g.10gb+me"}]}
    listed = [gpu(0), gpu(1, mig=sliced)]
    text = gres_conf(listed, {}, 4)
    assert text.splitlines()[2:] == [
        "Name=gpu Type=1g.10gb_me MultipleFiles=/dev/nvidia1,"
        "/dev/nvidia-caps/nvidia-cap201,/dev/nvidia-caps/nvidia-cap202",
        "Name=shard Count=4 File=/dev/nvidia0",
    ]
    assert gres.node_gres(gres.devices(gres.validated(listed)), 4) == "gpu:h100:1,gpu:1g.10gb_me:1,shard:4"
    assert list(config.gres_devices(text)) == ["/dev/nvidia0", "/dev/nvidia-caps/nvidia-cap202"]


def test_a_gpu_in_mig_mode_without_devices_is_left_out_and_named():
    text = gres_conf([gpu(0, mig={"enabled": True}), gpu(1, mig={"enabled": None})], {})
    assert list(config.gres_devices(text)) == ["/dev/nvidia1"]
    assert "/dev/nvidia0 is in MIG mode" in text


@pytest.mark.parametrize(
    ("listed", "message"),
    [
        ([gpu(None)], r"gpus\[0\].minor is None"),
        ([gpu(1), gpu(1)], "2 entries with minor 1"),
        ([gpu(0, "H100\nName=gpu File=/dev/sda")], r"gpus\[0\].name"),
    ],
)
def test_refusals(listed, message):
    with pytest.raises(Refusal, match=message):
        gres_conf(listed, {})


def test_others_files_are_counted_with_their_ranges():
    text = "NodeName=a name=GPU File=/dev/nvidia[0-2,7] # File=/dev/nvidia9\nName=mps File=/dev/nvidia0\n"
    assert list(config.gres_devices(text)) == [f"/dev/nvidia{minor}" for minor in (0, 1, 2, 7)]


@pytest.mark.parametrize("cores", [2, 56])
def test_the_module_writes_what_the_role_writes(tmp_path, cores):
    listed, cpus = [gpu(minor, numa_node=0) for minor in range(4)], topology(cores=cores)
    planned = Planned({"shards": 2, "memory_policy": "per_gpu"}, listed, cpus)
    module = SimpleNamespace(params={"shards": 2}, check_mode=True)
    result = gres_file.converge(module, listed, str(tmp_path / "gres.conf"), cpus)
    assert (result["content"], result["gres"]) == (planned.gres, planned.node["gres"])
