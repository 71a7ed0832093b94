"""A made-up node and its jobs, for the code of the sampler and of the command gpunode."""

from types import SimpleNamespace

from builders import Planned, gpu

from plugins.module_utils.app.monitor import attribution
from plugins.module_utils.app.monitor.jobs import Job
from plugins.module_utils.app.monitor.model import Sample
from plugins.module_utils.app.monitor.node import Node
from plugins.module_utils.hardware.readings import Reading
from plugins.module_utils.slurm.config import Config

NOW = 1_800_000_000


def node(gpus=4, **variables):
    listed = [gpu(at, pci_address=f"0000:4{at}:00.0") for at in range(gpus)] if isinstance(gpus, int) else gpus
    planned = Planned(variables, listed)
    return Node(SimpleNamespace(config=lambda: Config(planned.text, "dgx"), record=lambda: planned.plan["record"]))


def job(number, user="alice", **more):
    usual = Job(number, user, "train", "gpu", "RUNNING", ("dgx",), NOW - 9000, 60, "None", 1, "", 1, 0, 64000)
    return usual._replace(**more)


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
