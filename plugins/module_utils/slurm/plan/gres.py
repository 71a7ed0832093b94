"""Turn a list of GPUs into Slurm's generic resources (GRES), and write the text of gres.conf."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import cast

from ... import values, versions
from ...errors import Refusal
from ...hardware.model import Gpu, Mig, MigDevice, Topology
from ...system import managed
from .. import syntax
from ..model import Scheduled

# Words of a product name that say who made it or how it is mounted, not which model it is.
NOISE = re.compile(r"nvidia|geforce|tesla|pcie|sxm\d*|hbm\d*e?|\d+gb?|generation|server|workstation|edition")
CAPS = "/dev/nvidia-caps/nvidia-cap"
SPAN = re.compile(r"(\d+)-(\d+)")


def type_name(product: str | None) -> str:
    words = [word for word in re.findall(r"[a-z0-9]+", (product or "").lower()) if not NOISE.fullmatch(word)]
    name = "_".join(words) or "nvidia"
    # Slurm would read gpu:3090 as a count.
    return f"nvidia_{name}" if name[0].isdigit() else name


def validated_mig_device(name: str, given: object) -> MigDevice:
    device = values.mapping(name, given)
    gpu_id, compute_id = (
        values.count(f"{name}.{key}", device.get(key)) for key in ("gpu_instance_id", "compute_instance_id")
    )
    return MigDevice(
        index=None,
        gpu_instance_id=gpu_id,
        compute_instance_id=compute_id,
        memory_mib=values.count(f"{name}.memory_mib", device.get("memory_mib") or 0),
        profile=values.trimmed(device.get("profile") or ""),
        uuid=device.get("uuid"),
        start=None,
    )


def validated_gpu(name: str, given: object) -> Gpu:
    gpu = values.mapping(name, given)
    if values.unset(gpu.get("minor")):
        fix = "without it the GPU's device file is unknown. Use the whole output of nvidia-smi -q -x."
        raise values.refuse(f"{name}.minor", None, fix)

    def number(key: str) -> int | None:
        return None if values.unset(gpu.get(key)) or str(gpu[key]) == "-1" else values.count(f"{name}.{key}", gpu[key])

    mig = values.mapping(f"{name}.mig", gpu.get("mig"))
    listed = enumerate(values.sequence(f"{name}.mig.devices", mig.get("devices")))
    fields = {
        "minor": values.count(f"{name}.minor", gpu["minor"]),
        "name": syntax.value_text(f"{name}.name", gpu.get("name") or ""),
        "numa_node": number("numa_node"),
        "memory_mib": number("memory_mib"),
        "mig": Mig(
            enabled=values.flag(f"{name}.mig", mig.get("enabled")),
            devices=[validated_mig_device(f"{name}.mig.devices[{at}]", each) for at, each in listed],
        ),
    }
    return cast("Gpu", {**dict.fromkeys(Gpu.__annotations__), **fields})


def validated(gpus: object) -> list[Gpu]:
    """Check a list of GPUs, which users of gres_conf may write themselves. The other functions rely on this."""
    found = [validated_gpu(f"gpus[{at}]", each) for at, each in enumerate(values.sequence("gpus", gpus))]
    for minor, times in Counter(gpu["minor"] for gpu in found).items():
        if times > 1:
            raise Refusal(f"gpus has {times} entries with minor {minor}: list each device file once.")
    return found


def device_file(gpu: Gpu) -> str:
    return f"/dev/nvidia{gpu['minor']}"


def mig_files(gpu_file: str, mig: MigDevice) -> list[str]:
    """Return the files that a MIG device needs: those of its GPU and its GPU instance, and then its own.

    The driver uses the first 3 numbers in /dev/nvidia-caps itself. Each GPU then has 15 GPU instances, and each of
    those has one number of its own followed by 8 for its compute instances.
    """
    instance = 3 + 9 * (15 * int(gpu_file[len("/dev/nvidia") :]) + (mig["gpu_instance_id"] or 0))
    return [gpu_file, f"{CAPS}{instance}", f"{CAPS}{instance + 1 + (mig['compute_instance_id'] or 0)}"]


def mig_type(mig: MigDevice) -> str:
    return re.sub(r"[^a-z0-9.]+", "_", (mig["profile"] or f"mig_{round((mig['memory_mib'] or 0) / 1024)}gb").lower())


def whole_type(gpu: Gpu, gpus: Sequence[Gpu]) -> str:
    name = type_name(gpu["name"])
    sizes = [each["memory_mib"] or 0 for each in gpus if not each["mig"]["enabled"] and type_name(each["name"]) == name]
    # ECC alone takes up to an eighth of a card's memory; only a larger difference means another model.
    has_two_sizes = min(sizes) and max(sizes) > 1.2 * min(sizes)
    return f"{name}_{round((gpu['memory_mib'] or 0) / 1024)}gb" if has_two_sizes else name


def core_range(numa_node: int | None, topology: Topology | None) -> str | None:
    """Return the value of Cores= for a NUMA node: all cores of its sockets, numbered socket by socket."""
    if not topology or not topology["equal_sockets"] or topology.get("cpu_limit"):
        return None
    width = int(topology["cores_per_socket"])
    sockets = [socket for node in topology["numa_nodes"] if node["id"] == numa_node for socket in node["sockets"]]
    return ",".join(f"{socket * width}-{(socket + 1) * width - 1}" for socket in sockets) or None


def devices(gpus: Sequence[Gpu]) -> list[Scheduled]:
    """Return the schedulable devices by their files: whole GPUs, and the MIG devices of GPUs in MIG mode."""

    def device(gpu: Gpu, mig: MigDevice | None) -> Scheduled:
        return Scheduled(
            file=mig_files(device_file(gpu), mig)[-1] if mig else device_file(gpu),
            type=mig_type(mig) if mig else whole_type(gpu, gpus),
            uuid=(mig or gpu)["uuid"],
            gpu_file=device_file(gpu),
            gpu_uuid=gpu["uuid"],
            index=gpu["index"],
            name=gpu["name"],
            pci_address=gpu["pci_address"],
            memory_mib=(mig or gpu)["memory_mib"],
            mig=mig,
        )

    found = [device(gpu, None) for gpu in gpus if not gpu["mig"]["enabled"]]
    found += [device(gpu, mig) for gpu in gpus if gpu["mig"]["enabled"] for mig in gpu["mig"]["devices"]]
    return sorted(found, key=lambda each: versions.order(each["gpu_file"] + each["file"]))


def core_ranges(
    gpus: Sequence[Gpu], schedulable: Sequence[Scheduled], topology: Topology | None, taken: int = 0
) -> dict[str, str]:
    """Return the value of Cores= for each device file.

    Slurm rejects a job whose default CPUs do not fit on its GPUs' sockets. Cores= is therefore left out if any socket
    has fewer cores than GPUs once other jobs have `taken` some of them.
    """
    of_gpu = {device_file(gpu): core_range(gpu["numa_node"], topology) for gpu in gpus}
    found = {device["file"]: cores for device in schedulable if (cores := of_gpu[device["gpu_file"]])}
    return found if nearby_cores(found, taken) else {}


def in_slurm_order(schedulable: Sequence[Scheduled]) -> list[Scheduled]:
    """Slurm numbers a node's devices type by type, as slurm.conf lists the types."""
    types = list(dict.fromkeys(device["type"] for device in schedulable))
    return sorted(schedulable, key=lambda device: types.index(device["type"]))


def link_lists(schedulable: Sequence[Scheduled], links: Mapping[frozenset[str], int]) -> dict[str, str]:
    """Return the value of Links= for each device file, or nothing if all pairs of GPUs are linked equally.

    `links` has the number of NVLinks between each pair of device files.
    """
    files = [device["file"] for device in in_slurm_order(schedulable)]
    rows = {one: [-1 if one == other else links.get(frozenset((one, other)), 0) for other in files] for one in files}
    differ = len({count for row in rows.values() for count in row} - {-1}) > 1
    return {file: ",".join(map(str, row)) for file, row in rows.items()} if differ else {}


def whole_gpus(schedulable: Sequence[Scheduled]) -> list[Scheduled]:
    return [device for device in schedulable if not device["mig"]]


def nearby_cores(ranges: Mapping[str, str], taken: int) -> int:
    """The cores that each GPU can have on its own socket, while other jobs hold `taken` of them there."""
    crowds = Counter(ranges.values())
    sizes = {cores: sum(int(last) - int(first) + 1 for first, last in SPAN.findall(cores)) for cores in crowds}
    return min((max(0, sizes[cores] - taken) // gpus for cores, gpus in crowds.items()), default=0)


def left_out(gpus: Sequence[Gpu]) -> list[str]:
    """Return a warning for each GPU that is in MIG mode but has no MIG device."""
    empty = sorted(gpu["minor"] or 0 for gpu in gpus if gpu["mig"]["enabled"] and not gpu["mig"]["devices"])
    return [f"/dev/nvidia{minor} is in MIG mode and has no MIG device, so it is not scheduled." for minor in empty]


def node_gres(schedulable: Sequence[Scheduled], shards: int = 0) -> str:
    """The Gres= value of the node's line in slurm.conf."""
    counts = Counter(f"gpu:{device['type']}" for device in schedulable)
    counts += Counter(shard=shards * len(whole_gpus(schedulable)))
    return ",".join(f"{name}:{count}" for name, count in counts.items())


def render(
    gpus: Sequence[Gpu],
    schedulable: Sequence[Scheduled],
    ranges: Mapping[str, str],
    shards: int = 0,
    links: Mapping[frozenset[str], int] | None = None,
) -> str:
    lists = link_lists(schedulable, links or {})
    lines: list[str] = []
    for device in schedulable:
        own, mig = device["file"], device["mig"]
        files = {"MultipleFiles": ",".join(mig_files(device["gpu_file"], mig))} if mig else {"File": own}
        lines += syntax.Keys(
            Name="gpu", Type=device["type"], **files, Cores=ranges.get(own), Links=lists.get(own)
        ).entity()
    lines += [f"Name=shard Count={shards} File={device['file']}" for device in whole_gpus(schedulable) if shards]
    return managed.with_header([*(f"# {note}" for note in left_out(gpus)), *(lines or ["# No GPU to schedule."])])
