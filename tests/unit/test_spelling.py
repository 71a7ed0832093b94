import pytest

from plugins.plugin_utils import shipped, spelling

SPECS = shipped.variables()
KNOWN = [name for names in SPECS.values() for name in names]
PREFIXES = ("gpunode_", *(f"{role}_" for role in SPECS if role != "common"))


@pytest.mark.parametrize(
    ("name", "nearest", "certain"),
    [
        ("slurm_single_node_memroy_policy", "slurm_single_node_memory_policy", True),
        ("Nvidia_Driver_Install", "nvidia_driver_install", True),
        ("\ufeffgpunode-features", "gpunode_features", True),
        ("slurm_single_node_reserved_memory", "slurm_single_node_reserved_memory_mib", False),
        ("slurm_singel_node_shards", "slurm_single_node_shards", False),
    ],
)
def test_a_stray_gets_the_nearest_name(name, nearest, certain):
    assert spelling.strays([name], KNOWN, PREFIXES, []) == [(name, nearest, certain)]


def test_ours_and_other_peoples_are_left_alone():
    names = [*KNOWN, "munge_socket", "__munge_key", "slurm_version", "groups", "ofed_version"]
    assert spelling.strays(names, KNOWN, PREFIXES, ["ofed_v*"]) == []
    assert spelling.strays(["ofed_sorce"], KNOWN, ("munge_",), []) == []
