"""The parts that the plans for the driver, RDMA and GPUDirect have in common."""

from __future__ import annotations

from typing import TypedDict


class Reboot(TypedDict):
    reason: str  # empty if no reboot is needed
    obstacle: str  # what to tell the admin, if this run cannot go on by itself


class WrittenFile(TypedDict):
    path: str
    content: str


class HardwarePlan(TypedDict):
    """A plan lists only what the host still lacks, so a run can continue where an interrupted one stopped."""

    changes: list[str]
    needs_offers: bool  # the plan depends on which package versions are available
    files: list[WrittenFile]  # for preview.yml
    found: list[str]  # the lines of the summary that describe the host
    notes: list[str]
