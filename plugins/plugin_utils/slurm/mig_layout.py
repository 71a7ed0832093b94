"""Read slurm_single_node_mig_layout, and work out which GPUs need other MIG devices."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from ...module_utils import values
from ...module_utils.hardware.model import Gpu, MigDevice, MigLayout
from ...module_utils.slurm import selection
from ...module_utils.slurm.paths import ROLE

VARIABLE = f"{ROLE}_mig_layout"
COMPUTE_SLICES = 7


def read(given: object) -> dict[str, list[str]]:
    layout = {}
    for gpu, listed in values.mapping(VARIABLE, given).items():
        name = f"{VARIABLE}.{gpu}"
        profiles = [values.trimmed(each).lower() for each in values.word_list(name, listed)]
        if not all(re.fullmatch(r"\dg\.\d+gb([+.-][a-z]+)*", each) for each in profiles):
            raise values.refuse(name, listed, "list profiles such as 3g.40gb. nvidia-smi mig -lgip shows them.")
        if sum(int(each[0]) for each in profiles) > COMPUTE_SLICES:
            raise values.refuse(name, listed, f"a GPU has at most {COMPUTE_SLICES} slices. List fewer or smaller ones.")
        layout[selection.read_selector(f"A key of {VARIABLE}", gpu)] = profiles
    return layout


def expected_device(at: int, profile: str) -> MigDevice:
    """Describe a planned MIG device with placeholder ids. Its real ids are known only after it is created."""
    return MigDevice(
        index=at, gpu_instance_id=at, compute_instance_id=0, memory_mib=None, profile=profile, uuid=None, start=None
    )


def apply(gpus: Sequence[Gpu], layout: Mapping[str, Sequence[str]]) -> tuple[list[Gpu], list[MigLayout]]:
    """Return the GPUs as they will be after the change, and the MIG layouts that have to be created."""
    unknown = set(layout).difference(*map(selection.names, gpus))
    if unknown:
        known = ", ".join(str(gpu["index"]) for gpu in gpus)
        raise values.refuse(f"A key of {VARIABLE}", min(unknown), f"Slurm gets no such GPU. Use one of: {known}.")
    result, pending = [], []
    for gpu in gpus:
        profiles = next((layout[name] for name in sorted(selection.names(gpu)) if name in layout), None)
        found = sorted(device["profile"] or "" for device in gpu["mig"]["devices"])
        if profiles is None or (sorted(profiles), bool(profiles)) == (found, bool(gpu["mig"]["enabled"])):
            result.append(gpu)
            continue
        # The largest come first, because small ones could take the only places where they fit.
        devices = [expected_device(*each) for each in enumerate(sorted(profiles, reverse=True))]
        result.append({**gpu, "mig": {"enabled": bool(devices), "devices": devices}})
        pending.append(MigLayout(index=gpu["index"], uuid=gpu["uuid"] or str(gpu["index"]), devices=devices))
    return result, pending


def describe(layout: MigLayout) -> str:
    profiles = ", ".join(device["profile"] or "" for device in layout["devices"])
    return f"Divide GPU {layout['index']} into {profiles}" if profiles else f"Turn MIG off on GPU {layout['index']}"
