import re
from collections import Counter

from builders import Planned, gpu, gres_conf, on_disk, topology
from hosts import standin
from hypothesis import given
from hypothesis import strategies as st

from plugins.module_utils.errors import Refusal
from plugins.module_utils.hardware import smi
from plugins.module_utils.slurm import config
from plugins.module_utils.slurm.plan import memory

topologies = st.builds(topology, st.integers(1, 4), st.integers(1, 96), st.integers(1, 4), st.integers(4096, 1 << 23))
gpu_lists = st.lists(
    st.builds(
        gpu,
        st.integers(0, 31),
        # A display adapter is not scheduled.
        st.text(st.characters(categories=["L", "N", "Zs", "Pd"])).filter(lambda name: "display" not in name.lower()),
        numa_node=st.none() | st.integers(0, 5),
    ),
    min_size=1,
    max_size=16,
    unique_by=lambda one: one["minor"],
)


@given(st.integers(64, 1 << 24), st.integers(1, 16), st.none() | st.integers(0, 48))
def test_all_default_jobs_fit_and_waste_under_a_mib_each(total, gpus, reserve):
    result = memory.divide(total, gpus, reserve)
    assert 0 <= total - result["reserved_mib"] - gpus * result["def_mem_per_node"] < gpus


@given(topologies, gpu_lists)
def test_as_many_default_jobs_fit_as_there_are_gpus_or_cores(cpus, gpus):
    planned = Planned({"memory_policy": "per_gpu"}, gpus, cpus)
    real, jobs = int(planned.node["realmemory"]), min(len(gpus), cpus["sockets"] * cpus["cores_per_socket"])
    assert len(gpus) * int(planned.conf["defmempergpu"]) <= real <= cpus["memory_mib"] - 1024
    share = int(planned.conf.get("defcpupergpu", cpus["threads_per_core"]))
    assert jobs * share <= cpus["cpus"]
    assert share % cpus["threads_per_core"] == 0
    tied = Counter(re.findall(r"Cores=\S+", planned.gres))
    assert all(count * share <= cpus["cpus"] // cpus["sockets"] for count in tied.values())
    assert int(planned.conf["defmempernode"]) < real
    assert sum(int(part.split(":")[2]) for part in planned.node["gres"].split(",")) == len(gpus)


@given(topologies, gpu_lists)
def test_the_shares_fit_beside_a_small_job_and_are_nearly_even(cpus, gpus):
    planned, cores = Planned(gpus=gpus, cpus=cpus), cpus["sockets"] * cpus["cores_per_socket"]
    share, real = planned.shares["gpu"], int(planned.node["realmemory"])
    assert 0.85 * real <= len(gpus) * share.memory_mib <= real - share.memory_per_cpu_mib * share.threads
    assert len(gpus) * share.cores < cores or cores <= len(gpus)
    assert len(gpus) * share.cores >= 0.85 * cores or cores < 8 * len(gpus)


@given(topologies, st.floats(0.9, 1.1))
def test_the_node_never_claims_more_memory_than_it_has(cpus, factor):
    first = Planned(cpus=cpus)
    now = int(cpus["memory_mib"] * factor)
    text = (
        Planned(cpus=cpus | {"memory_mib": now}, files=on_disk(slurm_conf=first.text), stored=first.plan["record"]).text
        or first.text
    )
    assert int(re.search(r"RealMemory=(\d+)", text)[1]) < now


@given(topologies, gpu_lists, st.randoms())
def test_gres_conf_ignores_order_and_covers_whole_sockets(cpus, gpus, random):
    text = gres_conf(gpus, cpus)
    assert gres_conf(random.sample(gpus, len(gpus)), cpus) == text
    assert sorted(config.gres_devices(text)) == sorted(f"/dev/nvidia{one['minor']}" for one in gpus)
    for first, last in re.findall(r"Cores=(\d+)-(\d+)", text):
        assert int(first) % cpus["cores_per_socket"] == (int(last) + 1) % cpus["cores_per_socket"] == 0


@given(st.text(min_size=1) | st.text(' #\\="\nab{}', min_size=1))
def test_a_users_text_stays_one_value_or_is_refused(text):
    try:
        planned = Planned({"config": {"MailProg": text}})
    except Refusal:
        assert re.search(r'[\x00-\x1f\x7f"]', text)
        return
    assert planned.conf.pop("mailprog", "") == text.lstrip("\ufeff").strip()
    assert planned.conf == Planned().conf


@given(st.integers(0, len(standin.report(3)) - 2))
def test_no_truncated_report_passes_for_a_smaller_host(length):
    try:
        found = smi.parse_report(standin.report(3)[:length])
    except ValueError:
        found = None
    assert found is None
