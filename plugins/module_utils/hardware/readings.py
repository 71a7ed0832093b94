"""Read each GPU's load, processes and faults from nvidia-smi."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element

from ..system import process
from . import gpus, smi
from .smi import amount

# Slurm kills its HealthCheckProgram after a minute.
SECONDS = 40
HANGS = "nvidia-smi hangs"
UNCORRECTABLE = (
    *("dram_uncorrectable", "sram_uncorrectable", "sram_uncorrectable_parity", "sram_uncorrectable_secded"),
    "double_bit/total",
)
# Drivers differ in which of these they put in front of power_draw.
POWER = ("", "average_", "instant_")
# The fields whose value is Yes when the GPU has a fault.
FAULT_FLAGS = {
    "remapped_rows/remapped_row_pending": "a reset is pending to remap memory",
    "remapped_rows/remapped_row_failure": "remapping faulty memory has failed",
    "retired_pages/pending_retirement": "a reset is pending to retire memory",
    "retired_pages/pending_blacklist": "a reset is pending to retire memory",
    "gpu_reset_status/reset_required": "the driver asks for a reset",
    "gpu_reset_status/drain_and_reset_recommended": "the driver asks for a reset",
    "ecc_errors/aggregate/sram_threshold_exceeded": "too many uncorrectable SRAM errors",
}


class GpuProcess(NamedTuple):
    pid: int
    memory_mib: int
    instance: tuple[int | None, int | None]  # the GPU instance and the compute instance of its MIG device
    draws: bool  # it uses the GPU for graphics


class Reading(NamedTuple):
    lost: bool = False
    utilization: int | None = None  # in percent; the driver gives none in MIG mode
    memory_used_mib: int | None = None
    memory_mib: int | None = None
    temperature: int | None = None
    power_w: int | None = None
    processes: tuple[GpuProcess, ...] = ()
    faults: tuple[str, ...] = ()


class Readings(NamedTuple):
    by_uuid: dict[str, Reading]
    listed: set[str]  # the UUIDs of the GPUs and MIG devices in nvidia-smi -L
    complete: bool  # the report on all GPUs could be read
    problem: str | None  # why no GPU answers

    def is_missing(self, uuid: str) -> bool:
        reading = self.by_uuid.get(uuid)
        is_unlisted = uuid not in self.listed and (bool(self.listed) or not reading)
        return is_unlisted or (reading.lost if reading else self.complete)


def faults(gpu: Element) -> Iterator[str]:
    errors = sum(amount(gpu, f"ecc_errors/volatile/{name}") or 0 for name in UNCORRECTABLE)
    if errors:
        yield f"uncorrectable ECC errors: {errors}"
    yield from (fault for path, fault in FAULT_FLAGS.items() if smi.text(gpu, path) == "Yes")
    action = smi.text(gpu, "gpu_recovery_action")
    if action:
        yield f"the driver asks for this action: {action}"


def processes(gpu: Element) -> Iterator[GpuProcess]:
    for each in gpu.findall("processes/process_info"):
        instance = (amount(each, "gpu_instance_id"), amount(each, "compute_instance_id"))
        draws = "G" in (smi.text(each, "type") or "")
        yield GpuProcess(amount(each, "pid") or 0, amount(each, "used_memory") or 0, instance, draws)


def parse(output: str) -> dict[str, Reading]:
    """Parse `nvidia-smi -q -x` into readings by UUID. The result is empty if the report is incomplete."""
    try:
        root = smi.document(output)
    except ValueError:
        return {}
    power = [f"{part}/{field}power_draw" for part in ("gpu_power_readings", "power_readings") for field in POWER]
    return {
        smi.text(gpu, "uuid") or "": Reading(
            lost=smi.is_lost(gpu),
            utilization=amount(gpu, "utilization/gpu_util"),
            memory_used_mib=amount(gpu, "fb_memory_usage/used"),
            memory_mib=amount(gpu, "fb_memory_usage/total"),
            temperature=amount(gpu, "temperature/gpu_temp"),
            power_w=amount(gpu, *power),
            processes=tuple(processes(gpu)),
            faults=tuple(dict.fromkeys(faults(gpu))),
        )
        for gpu in root.findall("gpu")
    }


def failed(problem: str) -> Readings:
    return Readings({}, set(), False, problem)


def take(expected: Collection[str], seconds: float = 0, only_these: bool = False) -> Readings:
    """`expected` has the UUIDs of the GPUs that should answer. Asking `only_these` is faster while they all do."""
    program = gpus.find_nvidia_smi()

    def ask(*options: str) -> str:
        answer = process.run([program or "nvidia-smi", *options], seconds or SECONDS)
        if answer.status is None:
            raise TimeoutError
        return answer.text

    try:
        by_uuid = parse(ask("-q", "-x", "-i", ",".join(expected))) if only_these else {}
        if by_uuid and set(expected) <= set(by_uuid):
            return Readings(by_uuid, set(), False, None)
        listing, by_uuid = ask("-L"), parse(ask("-q", "-x"))
        listed, complete = set(re.findall(r"\(UUID: (\S+)\)", listing)), bool(by_uuid)
        # One lost card can break the report on all GPUs, so query them one by one in that case.
        for uuid in () if complete else listed.intersection(expected):
            by_uuid.update(parse(ask("-q", "-x", "-i", uuid)))
    except TimeoutError:
        return failed(HANGS)
    if not (listed or by_uuid):
        return failed(f"no GPU answers; nvidia-smi says: {' '.join(listing.split())[:120]}")
    return Readings(by_uuid, listed, complete, None)
