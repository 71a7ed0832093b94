"""Write a sample in the text format that Prometheus' node exporter reads."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Mapping, Optional, Tuple

from ...slurm.answers import Job, NodeState
from ...system import files
from . import disks, settings
from .disks import DiskWarning
from .model import Sample

# A metric's name, its labels, and its value if that is known.
Value = Tuple[str, Mapping[str, object], Optional[float]]

MIB = 1 << 20
HELP = {
    "sample_timestamp_seconds": "The time of the latest sample.",
    "sampler_problems": "The number of things that the sampler could not measure or store.",
    "waiting_gpu_jobs": "The jobs that wait for GPUs or shards, on any node. Each element of an array counts.",
    "node_drained": "1 if the node is drained or down, so that no job starts on it.",
    "disk_size_bytes": "The size of a disk that jobs or Slurm need.",
    "disk_free_bytes": "The space on that disk that ordinary users can take.",
    "disk_free_inodes": "The number of files that ordinary users can still create on that disk.",
    "disk_filling": "1 if that disk is nearly out of space or inodes.",
    "gpu_utilization_ratio": "The part of the time in which a kernel ran on the GPU.",
    "gpu_memory_used_bytes": "The GPU memory in use.",
    "gpu_memory_total_bytes": "The GPU's memory.",
    "gpu_temperature_celsius": "The GPU's temperature.",
    "gpu_power_watts": "The power that the GPU draws.",
    "gpu_allocated_ratio": "The part of the GPU that jobs hold.",
    "gpu_faults": "The number of faults that the GPU shows.",
    "gpu_offline": "1 if the GPU is out of service.",
    "gpu_occupied": "1 if something uses the GPU outside Slurm.",
    "gpu_free": "1 if the GPU is in service, and neither a job nor anything else uses it.",
    "gpu_outside_processes": "The processes on a scheduled GPU that belong to no job.",
    "job_idle_seconds": "How long a job has held the GPU without using it.",
}


def label(value: object) -> str:
    return str(value).replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")


def host_values(node: NodeState | None, measured: Sequence[DiskWarning]) -> Iterator[Value]:
    yield "node_drained", {}, int(node.has("DRAIN", "DOWN", "FAIL", "INVALID_REG")) if node else None
    for disk in measured:
        mount = {"mountpoint": disk["path"]}
        yield "disk_size_bytes", mount, disk["size_mib"] * MIB
        yield "disk_free_bytes", mount, disk["free_mib"] * MIB
        yield "disk_free_inodes", mount, disk["free_inodes"] if disk["inodes"] else None
        yield "disk_filling", mount, int(disks.is_filling(disk))


def values(sample: Sample, jobs: Mapping[int, Job], is_private: bool) -> Iterator[Value]:
    waiting = (job for job in jobs.values() if job.is_waiting and job.is_gpu_job)
    yield "sample_timestamp_seconds", {}, int(sample["time"])
    yield "sampler_problems", {}, len(sample["problems"])
    yield "waiting_gpu_jobs", {}, sum(job.elements for job in waiting)
    for card in (card for card in sample["gpus"] if card["index"] is not None):
        gpu = {"gpu": card["index"], "uuid": card["uuid"] or "", "model": card["name"] or ""}
        yield "gpu_utilization_ratio", gpu, card["utilization"] and card["utilization"] / 100
        yield "gpu_memory_used_bytes", gpu, card["memory_used_mib"] and card["memory_used_mib"] * MIB
        yield "gpu_memory_total_bytes", gpu, card["memory_mib"] and card["memory_mib"] * MIB
        yield "gpu_temperature_celsius", gpu, card["temperature"]
        yield "gpu_power_watts", gpu, card["power_w"]
        yield "gpu_allocated_ratio", gpu, round(sum(job["part"] for job in card["jobs"]), 3)
        yield "gpu_faults", gpu, len(card["faults"])
        yield "gpu_offline", gpu, int(bool(card["offline"]))
        yield "gpu_occupied", gpu, int(bool(card["occupied"])) if card["type"] else None
        yield "gpu_free", gpu, int(not (card["jobs"] or card["offline"] or card["occupied"])) if card["type"] else None
        yield "gpu_outside_processes", gpu, len(card["outside"]) if card["type"] else None
        for job in card["jobs"]:
            # Prometheus uses the label "job" itself.
            owner = {"slurm_job": job["id"], **({} if is_private else {"user": jobs[job["id"]].user})}
            yield "job_idle_seconds", {**gpu, **owner}, int(sample["time"] - (job["idle_since"] or sample["time"]))


def render(
    sample: Sample,
    jobs: Mapping[int, Job],
    is_private: bool,
    node: NodeState | None = None,
    measured: Sequence[DiskWarning] = (),
) -> str:
    lines = {name: [f"# HELP gpunode_{name} {text}", f"# TYPE gpunode_{name} gauge"] for name, text in HELP.items()}
    for name, labels, value in (*values(sample, jobs, is_private), *host_values(node, measured)):
        listed = ",".join(f'{key}="{label(each)}"' for key, each in labels.items())
        lines[name] += [] if value is None else [f"gpunode_{name}{listed and f'{{{listed}}}'} {value}"]
    return "".join(f"{line}\n" for group in lines.values() if len(group) > 2 for line in group)


def write(folder: str, text: str) -> None:
    """Write the metrics. The exporter's account may own the folder, so a symlink is replaced instead of followed."""
    files.write(settings.metrics_path(folder), text.encode(errors="replace"), 0o644, follow=False)
