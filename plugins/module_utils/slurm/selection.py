"""Choose the GPUs that Slurm gets. The role and the report both use this."""

from __future__ import annotations

import re
from collections.abc import Sequence

from .. import values
from ..hardware import smi
from ..hardware.model import Gpu
from .model import ConfigRecord, LeftOut
from .paths import ROLE

VARIABLE = f"{ROLE}_exclude_gpus"
EXCLUDED, FOR_DISPLAY, LOST, NO_FILE = (
    "it is excluded",
    "it only drives a display",
    "it is lost",
    "it has no device file",
)
# A card counts as a display adapter if it has at most DISPLAY_MIB, and another has DISPLAY_RATIO times its memory.
DISPLAY_MIB, DISPLAY_RATIO = 4096, 4


def read_selector(variable: str, given: object) -> str:
    """Validate a GPU's index, UUID or PCI address, and normalise it to the form that `selectors` returns."""
    text = values.trimmed(given).lower()
    address = smi.pci_address(text if text.count(":") == 2 else f"0:{text}")
    if not (address or re.fullmatch(r"\d{1,2}|gpu-[0-9a-f-]+", text)):
        fix = (
            'give the index, the UUID or the PCI address of a GPU, such as 0, GPU-5c1e... or "0000:41:00.0" in quotes.'
        )
        raise values.refuse(variable, given, fix)
    return address or (str(int(text)) if text.isdigit() else text)


def read_exclusions(given: object) -> list[str]:
    listed = [given] if isinstance(given, int) else values.word_list(VARIABLE, given)
    return [read_selector(f"{VARIABLE}[{at}]", each) for at, each in enumerate(listed)]


def selectors(index: int | None, uuid: str | None, pci_address: str | None) -> set[str]:
    return {str(each).lower() for each in (index, uuid, pci_address) if each is not None}


def names(gpu: Gpu) -> set[str]:
    return selectors(gpu["index"], gpu["uuid"], gpu["pci_address"])


def excluded_here(named: Sequence[str], applied: ConfigRecord) -> list[str]:
    """Return the GPUs in `named`, plus those that the last run of site.yml excluded."""
    earlier = (gpu for gpu in applied["left_out"] if gpu["reason"] == EXCLUDED)
    return [*named, *(name for gpu in earlier for name in selectors(None, gpu["uuid"], gpu["pci_address"]))]


def is_for_display(gpu: Gpu, gpus: Sequence[Gpu]) -> bool:
    size, largest = gpu["memory_mib"] or 0, max(each["memory_mib"] or 0 for each in gpus)
    return 0 < size <= min(DISPLAY_MIB, largest / DISPLAY_RATIO) or "display" in (gpu["name"] or "").lower()


def reason_to_leave_out(gpu: Gpu, gpus: Sequence[Gpu], excluded: Sequence[str], with_display: bool) -> str | None:
    if names(gpu) & set(excluded):
        return EXCLUDED
    if gpu["lost"] or gpu["minor"] is None:
        return LOST if gpu["lost"] else NO_FILE
    return FOR_DISPLAY if is_for_display(gpu, gpus) and not with_display else None


def split(gpus: Sequence[Gpu], excluded: Sequence[str], with_display: bool) -> tuple[list[Gpu], list[LeftOut]]:
    """Return the GPUs that Slurm schedules, and those that are left out."""
    reasons = [(gpu, reason_to_leave_out(gpu, gpus, excluded, with_display)) for gpu in gpus]
    left_out = [
        LeftOut(
            index=gpu["index"],
            uuid=gpu["uuid"],
            name=gpu["name"],
            pci_address=gpu["pci_address"],
            gpu_file=None if gpu["lost"] or gpu["minor"] is None else f"/dev/nvidia{gpu['minor']}",
            reason=reason,
        )
        for gpu, reason in reasons
        if reason
    ]
    return [gpu for gpu, reason in reasons if not reason], left_out


def describe(gpu: LeftOut) -> str:
    label = f"at {gpu['pci_address']}" if gpu["index"] is None else gpu["index"]
    return f"GPU {label} ({gpu['name'] or 'unknown model'}) is not scheduled, because {gpu['reason']}."
