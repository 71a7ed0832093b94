"""Decide which GPUs a node offers, and refuse to go on with fewer than before unless the admin has agreed."""

from __future__ import annotations

from collections.abc import Sequence

from ...module_utils import values, versions
from ...module_utils.errors import Refusal
from ...module_utils.facts.model import HostFacts
from ...module_utils.slurm import config, selection
from ...module_utils.slurm.model import LeftOut, Scheduled
from ...module_utils.slurm.paths import ROLE
from ...module_utils.slurm.plan import gres
from . import mig_layout
from .model import GpuChoice, Settings


def absent_but_excluded(facts: HostFacts, excluded: Sequence[str]) -> list[LeftOut]:
    """Return the excluded GPUs that the driver no longer lists, and refuse an exclusion of an unknown GPU.

    Such a GPU is found in the last run's record or on the PCI bus, so it cannot be excluded by its index.
    """
    record, listed = facts["slurm"]["current"]["record"], facts["gpus"]["gpus"]
    cards = [(device["gpu_uuid"], device["pci_address"], device["name"]) for device in record["devices"]]
    cards += [(gpu["uuid"], gpu["pci_address"], gpu["name"]) for gpu in record["left_out"]]
    cards += [(None, address, None) for address in facts["gpus"]["missing"]]
    found = []
    for at, name in enumerate(excluded):
        card = next((card for card in cards if name in selection.selectors(None, *card[:2])), None)
        is_listed = any(name in selection.names(gpu) and not (card and gpu["lost"]) for gpu in listed)
        if not (is_listed or card):
            known = ", ".join(f"{gpu['index']} ({gpu['uuid']}, {gpu['pci_address']})" for gpu in listed)
            raise values.refuse(f"{selection.VARIABLE}[{at}]", name, f"the host has no such GPU. It has: {known}.")
        if card and not is_listed:
            uuid, address, model = card
            reason = selection.EXCLUDED
            found.append(LeftOut(index=None, uuid=uuid, name=model, pci_address=address, gpu_file=None, reason=reason))
    return found


def choose(facts: HostFacts, settings: Settings) -> GpuChoice:
    """Choose the GPUs to schedule, and the MIG layouts to create.

    A display adapter is scheduled only if gpu_count includes it, or if the role has scheduled it before.
    """
    listed, current = facts["gpus"]["gpus"], facts["slurm"]["current"]
    absent = absent_but_excluded(facts, settings["exclude_gpus"])
    excluded = [*settings["exclude_gpus"], *(gpu["pci_address"] or "" for gpu in absent)]
    before = 0 if current["foreign_text"] else current["gpus"]
    with_all = len(gres.devices(gres.validated(selection.split(listed, excluded, with_display=True)[0])))
    scheduled, left_out = selection.split(listed, excluded, with_all == (settings["gpu_count"] or before))
    addresses = {gpu["pci_address"] for gpu in absent}
    scheduled, pending = mig_layout.apply(scheduled, settings["mig_layout"])
    left_out = [*(gpu for gpu in left_out if gpu["pci_address"] not in addresses), *absent]
    choice = GpuChoice(
        scheduled=scheduled, devices=gres.devices(scheduled), left_out=left_out, new_mig_layouts=pending, cores={}
    )
    guard_count(facts, choice, settings)
    guard_shards(facts, choice["devices"], settings)
    return choice


def vanished(facts: HostFacts, choice: GpuChoice, settings: Settings) -> list[str]:
    """Name each device that Slurm would lose, except those that the settings remove on purpose."""
    host, present, left_out = facts["slurm"], choice["devices"], choice["left_out"]
    declared = [gpu for gpu in choice["scheduled"] if selection.names(gpu) & set(settings["mig_layout"])]
    by_choice = [gpu for gpu in left_out if gpu["reason"] in (selection.EXCLUDED, selection.FOR_DISPLAY)]
    if host["current"]["record"]["devices"]:
        meant = {gpu["uuid"] for gpu in (*declared, *by_choice)}
        known = {device["uuid"] or device["file"] for device in present}
        before = [each for each in host["current"]["record"]["devices"] if each["gpu_uuid"] not in meant]
        gone = (each for each in before if (each["uuid"] or each["file"]) not in known)
        names = [f"{each['uuid'] or each['type']} at {each['pci_address']} ({each['file']})" for each in gone]
        count = len(before)
    else:
        meant = {*map(gres.device_file, declared), *(gpu["gpu_file"] for gpu in by_choice)}
        lines = config.gres_devices(host["files"].get(f"{host['config_dir']}/gres.conf", {"content": ""})["content"])
        kept = [file for file, line in lines.items() if line.get("multiplefiles", file).split(",")[0] not in meant]
        names = [file for file in kept if file not in {device["file"] for device in present}]
        excused = len(lines) - len(kept) if lines else len(meant)
        count = host["current"]["gpus"] - excused - sum(not gpu["gpu_file"] for gpu in by_choice)
    return (names or ["a GPU"]) if len(present) - len(gres.devices(declared)) < count else []


def guard_count(facts: HostFacts, choice: GpuChoice, settings: Settings) -> None:
    """Refuse if GPUs are missing or differ from gpu_count, which may count MIG devices or only whole GPUs."""
    devices, left_out, seen, asked = choice["devices"], choice["left_out"], facts["gpus"], settings["gpu_count"]
    if asked in (len(devices), len(gres.whole_gpus(devices))):
        return
    excluded = {gpu["pci_address"] for gpu in left_out if gpu["reason"] == selection.EXCLUDED}
    causes = [seen["problem"]] if seen["problem"] and not (seen["missing"] and set(seen["missing"]) <= excluded) else []
    if not seen["problem"] and any(gpu["reason"] == selection.NO_FILE for gpu in left_out):
        causes += seen["notes"] or ["nvidia-smi gives a GPU no minor number, so its device file is unknown."]
    found, leave = values.plural(len(devices), "GPU"), f"list it in {selection.VARIABLE}"
    if asked is not None:
        advice = f"If that is right, set it to {len(devices)}."
        if asked < len(devices):
            advice += f" To leave one out, {leave}."
        raise values.refuse(f"{ROLE}_gpu_count", asked, " ".join([f"{found} can be scheduled.", *causes, advice]))
    gone = vanished(facts, choice, settings)
    if gone:
        before = values.plural(facts["slurm"]["current"]["gpus"], "GPU")
        causes.append(f"Slurm schedules {before} here, and would shrink to {len(devices)}. Missing: {', '.join(gone)}.")
        if any(device["mig"] for device in facts["slurm"]["current"]["record"]["devices"]):
            causes.append("If a reboot has removed MIG devices, sudo gpunode boot brings them back.")
    if causes:
        has_lost_card = seen["gpus"] and (gone or seen["missing"])
        otherwise = f" Or, for a card that is gone, {leave} by its PCI address." if has_lost_card else ""
        raise Refusal(f"{' '.join(causes)} To go on with {found}, set {ROLE}_gpu_count={len(devices)}.{otherwise}")


def guard_shards(facts: HostFacts, devices: Sequence[Scheduled], settings: Settings) -> None:
    """With shards, Slurm 22.05 takes each of a MIG device's three files for a GPU, and starts jobs without any."""
    version = facts["slurm"]["version"]
    is_mixed = 0 < len(gres.whole_gpus(devices)) < len(devices)
    if settings["shards"] and is_mixed and versions.within(version, ">=22.05,<23.02"):
        fix = f"beside shards, Slurm {version} gives jobs the wrong MIG devices or none. Unset it, or use Slurm 24.11."
        raise values.refuse(f"{ROLE}_shards", settings["shards"], fix)
