import re

from builders import SHARED, needs_shared
from hosts import jobs, standin

SLICE = """<mig_device><index>{}</index><gpu_instance_id>{}</gpu_instance_id>
<compute_instance_id>0</compute_instance_id></mig_device>"""
CAPS = "mkdir -p /dev/nvidia-caps; for n in $(seq 300); do mknod -m 444 /dev/nvidia-caps/nvidia-cap$n c 238 $n; done"


def given(host, job):
    return re.search(r" GRES=(\S+)", host.run(f"scontrol -d show job {job}").stdout)[1]


def test_four_shard_jobs_run_on_one_gpu(host, site):
    standin.install(host, 1)
    site(shards="4").passed().said("with shards or without a GPU")
    with jobs.none_lost(host, options="--gres=shard:1", running=4):
        memory = int(host.run("sinfo -h -o %m").stdout)
        assert host.run("scontrol show job").stdout.count(f"mem={memory // 4}M") >= 4
        assert host.run("srun --immediate=2 --mem=1 --gpus=1 true", user="alice", check=False).returncode


def test_mig_devices_are_scheduled_by_type_beside_a_whole_gpu_and_its_shards(host, site):
    standin.install(host, 2)
    slices = "".join(SLICE.format(*ids) for ids in enumerate((2, 3, 9)))
    report = standin.report(2).replace("Disabled", "Enabled", 1).replace(">None<", f">{slices}<", 1)
    profiles = "".join(
        f"  MIG {name} Device {at}: (UUID: MIG-{at})\n" for at, name in enumerate(("3g.40gb", "2g.20gb", "1g.10gb"))
    )
    host.write("/etc/standin-gpus/nvidia-smi.xml", report)
    host.write(
        "/etc/standin-gpus/list.txt",
        f"GPU 0: A (UUID: {standin.uuid(0)})\n{profiles}GPU 1: A (UUID: {standin.uuid(1)})\n",
    )
    host.run(CAPS)
    site(shards=2).passed().said("srun ran job")
    asked = ["gpu:1g.10gb:1", "gpu:3g.40gb:1", "shard:2", "gpu:2g.20gb:1", "gpu:1g.10gb:1"]
    ids = [jobs.submit(host, f"--gres={gres}")[0] for gres in asked]
    jobs.settle(host, *["RUNNING"] * 4, "PENDING")
    assert all(given(host, job).startswith(gres[:-2]) for job, gres in zip(ids[:4], asked, strict=False))
    assert len(jobs.release(host)) == 5


@needs_shared
def test_and_so_are_those_of_a_public_capture(host, site):
    host.write("/etc/standin-gpus/nvidia-smi.xml", (SHARED / "nvidia-smi-xml/telegraf-a100-sxm4-v12.xml").read_bytes())
    host.write("/etc/standin-gpus/list.txt", "")
    # The capture was cut down to one of its host's GPUs.
    site(gpu_count=4).passed()
    with jobs.none_lost(host, options="--gpus=mig_20gb:1", running=4) as ids:
        assert len({given(host, job) for job in ids[:4]}) == 4
