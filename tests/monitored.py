"""A made-up node and its jobs, for the code of the sampler and of the command gpunode."""

from builders import Planned, gpu
from fake_slurm import FakeSlurm, job_row

from plugins.module_utils.app.monitor import attribution
from plugins.module_utils.app.monitor.model import Sample
from plugins.module_utils.app.monitor.node import Node
from plugins.module_utils.hardware.readings import Reading
from plugins.module_utils.slurm import record

NOW = 1_800_000_000


def fake_slurm(gpus=4, **variables):
    """A Slurm with the files and the record that the role would write."""
    listed = [gpu(at, pci_address=f"0000:4{at}:00.0") for at in range(gpus)] if isinstance(gpus, int) else gpus
    planned = Planned(variables, listed)
    return FakeSlurm(planned.files, {record.NAME: {"config": planned.plan["record"]}})


def node(gpus=4, **variables):
    return Node(fake_slurm(gpus, **variables))


def job(number, user="alice", **more):
    slurm = FakeSlurm()
    slurm.job_rows = [job_row(number, UserName=user, State=more.pop("state", "RUNNING"))]
    return slurm.job(number)._replace(**more)


def placeholder(number, **more):
    return job(number, "root", name="gpunode-offline", **more)


def sample(on, held, readings=None, job_of=None, now=NOW):
    """`readings` is by the GPU's index. A GPU without a reading is idle."""
    cards = on.cards()
    for card in cards:
        attribution.add_holdings(on, card, held)
        reading = (readings or {}).get(card["index"], Reading(utilization=0, memory_used_mib=0))
        attribution.add_measurements(on, card, reading, held, job_of or {}, now)
    return Sample(time=now, interval=10, problems=[], gpus=cards)
