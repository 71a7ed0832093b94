import pytest
from builders import Planned

from plugins.module_utils.errors import Refusal
from plugins.module_utils.hardware import roles as hardware_roles
from plugins.plugin_utils import site as planner

ALL = ["ofed", "nvidia_driver", "gpudirect"]


def site(status="ok", devices=("mlx5_0",), without_driver=(), hardware="auto", install=False, gpu_count=""):
    gpus = {"status": status, "problem": None if status in ("ok", "no_gpu") else "a fault"}
    given = {"gpunode_hardware": hardware, "nvidia_driver_install": install, "slurm_single_node_gpu_count": gpu_count}
    return planner.plan(hardware_roles.reasons_to_skip(given, gpus, bool(devices or without_driver)), [])


@pytest.mark.parametrize(
    ("case", "roles"),
    [
        ({}, ALL),
        ({"status": "no_gpu", "devices": []}, []),
        ({"status": "no_gpu"}, ["ofed"]),
        ({"devices": []}, ["nvidia_driver"]),
        ({"status": "no_driver", "devices": [], "without_driver": ["0000:18:00.0"]}, ALL),
        ({"status": "no_driver", "gpu_count": 0}, ["ofed"]),
        ({"status": "no_driver", "gpu_count": 8, "install": "true"}, ALL),
        ({"status": "gpu_lost", "gpu_count": 7}, ["ofed"]),
        ({"hardware": []}, []),
        ({"hardware": "None"}, []),
        ({"hardware": "nvidia-driver, OFED", "status": "no_gpu"}, ["ofed", "nvidia_driver"]),
    ],
)
def test_the_hardware_chooses_the_roles_and_each_skip_is_said(case, roles):
    found = site(**case)
    assert found["hardware"] == roles
    assert [line.split()[1].rstrip(",") for line in found["notes"]] == [role for role in ALL if role not in roles]


@pytest.mark.parametrize(
    ("features", "tags", "roles"),
    [
        ([], ["all"], []),
        ([], ["slurm", "mpi"], ["openmpi_cuda"]),
        ("chainermn", ["mpi"], ["chainermn_env", "openmpi_cuda"]),
    ],
)
def test_the_tag_of_a_feature_asks_for_it(features, tags, roles):
    assert planner.plan({}, features, tags)["features"] == roles


def test_an_unknown_role_is_refused():
    with pytest.raises(Refusal, match="gpunode_hardware is 'driver'"):
        site(hardware=["driver"])


def test_jobs_on_an_rdma_host_do_not_inherit_a_low_memlock():
    key = "propagateresourcelimitsexcept"
    assert Planned(rdma=True).conf[key] == "MEMLOCK"
    assert key not in Planned().conf
    assert key not in Planned({"config": {"PropagateResourceLimits": "NONE"}}, rdma=True).conf
