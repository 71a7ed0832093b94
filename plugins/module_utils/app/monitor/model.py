"""The types of a sample, which the sampler stores and the command gpunode shows."""

from __future__ import annotations

from typing import TypedDict

from ...hardware.occupants import Outsider


class Holding(TypedDict):
    """One job's share of one GPU."""

    id: int
    start: int  # distinguishes the runs of a requeued job
    mig: list[str]  # the profiles of its MIG devices
    shards: int
    part: float  # the fraction of the GPU, from 0 to 1
    utilization: float | None  # in percent of the job's share
    memory_used_mib: int | None
    idle_since: float | None


class Measured(TypedDict):
    """The fields that a GPU has both in a sample and in the status."""

    index: int | None
    uuid: str | None
    name: str | None
    type: str | None  # as in --gres=gpu:TYPE:1; None if Slurm does not schedule it
    mig: list[str]
    shards: int
    utilization: int | None
    memory_used_mib: int | None
    memory_mib: int | None
    temperature: int | None
    power_w: int | None
    faults: list[str]
    offline: str | None  # the reason
    occupied: str | None  # what uses it outside Slurm
    outside: list[Outsider]


class Card(Measured):
    jobs: list[Holding]


class Sample(TypedDict):
    time: float
    interval: int
    problems: list[str]  # what could not be measured or stored
    gpus: list[Card]


class HealthState(TypedDict):
    """What is known of the GPUs' health since the host booted. The dictionaries are by UUID."""

    boot: str
    sequence: int  # the sequence number of the last kernel message that was processed
    xids: dict[str, list[int]]
    faults: dict[str, list[str]]
    accepted: dict[str, list[str]]  # the faults with which an admin has put a GPU back into service
    offline: dict[str, str]
    occupied: dict[str, str]  # what uses each GPU outside Slurm
    occupied_files: list[str]  # the device files of those GPUs, or of their MIG devices that are affected
    told: list[int]  # the processes outside Slurm whose owners have been told
    placeholders: list[int]
    driver_fault: str | None
    mig_fault: str | None  # why the MIG devices could not be restored
    drained: str | None  # the drain reason that was last set in Slurm
