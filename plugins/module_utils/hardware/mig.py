"""Partition a GPU into MIG devices, with NVIDIA's mig-parted if it is installed and otherwise with nvidia-smi."""

from __future__ import annotations

import json
import re
import shutil
from collections import Counter
from collections.abc import Sequence

from ..errors import Refusal
from ..system import process
from . import gpus
from .model import Gpu, MigDevice, MigLayout

SECONDS = 180
# A compute instance that has only a part of its GPU instance is named like 1c.3g.40gb.
PART = re.compile(r"^\d+c\.")


def present(layout: MigLayout) -> Gpu:
    """The current state of the GPU that a layout is for."""
    seen = gpus.observe_live(SECONDS)
    for gpu in seen["gpus"]:
        if layout["uuid"] in (gpu["uuid"], str(gpu["index"])):
            return gpu
    raise Refusal(f"GPU {layout['index']} does not answer. {seen['problem'] or ''}".strip())


def has_layout(gpu: Gpu, layout: MigLayout) -> bool:
    """Whether the GPU already has this layout.

    MIG devices that existed before must also have their previous ids, because their device files depend on the ids.
    """
    keeps_ids = all(device["uuid"] for device in layout["devices"])

    def described(devices: Sequence[MigDevice]) -> Counter[object]:
        return Counter(
            (each["profile"], keeps_ids and (each["gpu_instance_id"], each["compute_instance_id"])) for each in devices
        )

    is_alike = described(gpu["mig"]["devices"]) == described(layout["devices"])
    return is_alike and bool(gpu["mig"]["enabled"]) == bool(layout["devices"])


def with_mig_parted(program: str, gpu: Gpu, layout: MigLayout) -> process.Outcome:
    counts = Counter(device["profile"] for device in layout["devices"])
    entry = {"devices": [gpu["index"]], "mig-enabled": bool(counts), **({"mig-devices": counts} if counts else {})}
    config = json.dumps({"version": "v1", "mig-configs": {"gpunode": [entry]}})
    return process.run([program, "apply", "-f", "-", "-c", "gpunode"], SECONDS, stdin=config)


def commands(layout: MigLayout) -> list[list[str]]:
    """The arguments with which nvidia-smi divides a GPU that has no instances."""
    card, instances = ["-i", layout["uuid"]], {each["gpu_instance_id"]: each for each in layout["devices"]}
    places = (
        PART.sub("", each["profile"] or "") + ("" if each["start"] is None else f":{each['start']}")
        for each in instances.values()
    )
    create = ["mig", *card, "-cgi", ",".join(places)]
    if not any(PART.match(each["profile"] or "") for each in layout["devices"]):
        return [[*card, "-mig", "1"], [*create, "-C"]] if instances else [[*card, "-mig", "0"]]
    ordered = sorted(layout["devices"], key=lambda each: each["compute_instance_id"] or 0)
    parts = [["mig", *card, "-gi", str(each["gpu_instance_id"]), "-cci", each["profile"] or ""] for each in ordered]
    return [[*card, "-mig", "1"], create, *parts]


def with_nvidia_smi(layout: MigLayout) -> str:
    """Return what the last command printed."""
    program, said = gpus.find_nvidia_smi() or "nvidia-smi", ""
    # These two fail if there is nothing to remove.
    for removal in ("-dci", "-dgi"):
        process.run([program, "mig", "-i", layout["uuid"], removal], SECONDS)
    for arguments in commands(layout):
        done = process.run([program, *arguments], SECONDS)
        said = done.text
        if not done.ok:
            break
    return said


def apply(layout: MigLayout) -> bool:
    """Return whether the GPU had to be changed."""
    gpu, mig_parted = present(layout), shutil.which("nvidia-mig-parted", path=process.SYSTEM_PATH)
    if has_layout(gpu, layout):
        return False
    # mig-parted chooses the places of the instances by itself, so their ids may differ from the earlier ones.
    if mig_parted and with_mig_parted(mig_parted, gpu, layout).ok and has_layout(present(layout), layout):
        return True
    said = " ".join(with_nvidia_smi(layout).split())
    if not has_layout(present(layout), layout):
        wanted = ", ".join(device["profile"] or "?" for device in layout["devices"])
        what = f"be divided into {wanted}" if wanted else "leave MIG mode"
        raise Refusal(f"GPU {layout['index']} could not {what}. nvidia-smi says: {said[:200]}")
    return True
