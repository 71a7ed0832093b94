import pytest
from ansible.errors import AnsibleFilterError
from builders import Planned

from plugins.filter.def_mem_per_node import def_mem_per_node
from plugins.module_utils.slurm.plan import memory


@pytest.mark.parametrize(
    ("arguments", "share"),
    [
        ((2063917, 8, 0), 257989),
        (("2063917", " 8\r\n", "0"), 257989),
        ((2063917, 8), (2063917 - 32768) // 8),
        ((65536, 2.0, "16 GiB"), 24576),
        ((8192, 0), (8192 - 1024) // 4),
        ((512, 1), 384),
    ],
)
def test_shares(arguments, share):
    assert def_mem_per_node(*arguments) == share


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((1000, 8, 2000), "reserved_mib is 2000: the host has 1000 MiB"),
        ((1000, 8, 995), "reserved_mib is 995"),
        ((1000, -1), "gpu_count is -1"),
        ((1000, True), "gpu_count is True"),
        (("1,000", 1), "real_memory_mib is '1,000'"),
        ((0, 1), "real_memory_mib is 0"),
    ],
)
def test_refusals(arguments, message):
    with pytest.raises(AnsibleFilterError, match=message):
        def_mem_per_node(*arguments)


@pytest.mark.parametrize("policy", ["auto", "flexible", "per_gpu", "per_node"])
@pytest.mark.parametrize(("gpus", "shards"), [(0, 0), (1, 0), (8, 0), (8, 3)])
def test_the_module_and_the_filter_give_what_the_role_writes(policy, gpus, shards):
    planned = Planned({"memory_policy": policy, "shards": shards}, gpus)
    written = {
        f"def_mem_per_{key[9:]}": int(value) for key, value in planned.conf.items() if key.startswith("defmemper")
    }
    for share in planned.shares.values():
        written |= {"def_mem_per_gpu": share.memory_mib, "def_mem_per_cpu": share.memory_per_cpu_mib}
    assert memory.divide(2063917, gpus, None, policy, 112, 2, shards) == written | {"reserved_mib": 32768}
    if "def_mem_per_node" in written:
        assert def_mem_per_node(2063917, gpus, cores=112, shards=shards, policy=policy) == written["def_mem_per_node"]
    else:
        with pytest.raises(AnsibleFilterError, match="writes DefMemPerCPU"):
            def_mem_per_node(2063917, gpus, policy=policy)
