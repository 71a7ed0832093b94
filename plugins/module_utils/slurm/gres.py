"""Plan gres.conf."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from .. import managed, values
from ..errors import Refusal
from . import syntax

# Words of a product name that say who made it or how it is mounted, not which model it is.
NOISE = re.compile(r"nvidia|geforce|tesla|pcie|sxm\d*|hbm\d*e?|\d+gb?|generation|server|workstation|edition")
CAPS = "/dev/nvidia-caps/nvidia-cap"
SPAN = re.compile(r"(\d+)-(\d+)")


class Device(NamedTuple):
    type: str
    file: str  # the one that is this device's alone
    cores: str | None
    shared_files: tuple[str, ...] = ()  # a MIG device also needs those of its GPU and its GPU instance
    uuid: str | None = None


def type_name(product: str | None) -> str:
    words = [word for word in re.findall(r"[a-z0-9]+", (product or "").lower()) if not NOISE.fullmatch(word)]
    name = "_".join(words) or "nvidia"
    # Slurm would read gpu:3090 as a count.
    return f"nvidia_{name}" if name[0].isdigit() else name


def checked_slice(name: str, given: object) -> dict[str, Any]:
    device = values.mapping(name, given)
    ids = {key: values.count(f"{name}.{key}", device.get(key)) for key in ("gpu_instance_id", "compute_instance_id")}
    size = values.count(f"{name}.memory_mib", device.get("memory_mib") or 0)
    profile = values.trimmed(device.get("profile") or f"mig_{round(size / 1024)}gb").lower()
    return {**ids, "type": re.sub(r"[^a-z0-9.]+", "_", profile), "uuid": device.get("uuid")}


def checked(gpus: object) -> list[dict[str, Any]]:
    result = []
    for at, item in enumerate(values.sequence("gpus", gpus)):
        name = f"gpus[{at}]"
        gpu = values.mapping(name, item)
        if values.unset(gpu.get("minor")):
            cure = "without it the GPU's device file is unknown. Use the whole output of nvidia-smi -q -x."
            raise values.refuse(f"{name}.minor", None, cure)
        numbers = {
            key: None
            if values.unset(gpu.get(key)) or str(gpu[key]) == "-1"
            else values.count(f"{name}.{key}", gpu[key])
            for key in ("numa_node", "memory_mib")
        }
        mig = values.mapping(f"{name}.mig", gpu.get("mig"))
        slices = values.sequence(f"{name}.mig.devices", mig.get("devices"))
        result.append(
            {
                "name": syntax.value_text(f"{name}.name", gpu.get("name") or ""),
                "minor": values.count(f"{name}.minor", gpu["minor"]),
                "sliced": values.flag(f"{name}.mig", mig.get("enabled")),
                "slices": [checked_slice(f"{name}.mig.devices[{index}]", each) for index, each in enumerate(slices)],
                "uuid": gpu.get("uuid"),
                **numbers,
            }
        )
    for minor, times in Counter(gpu["minor"] for gpu in result).items():
        if times > 1:
            raise Refusal(f"gpus has {times} entries with minor {minor}: list each device file once.")
    return sorted(result, key=lambda gpu: gpu["minor"])


def core_range(numa_node: int | None, topology: Mapping[str, Any]) -> str | None:
    """The whole sockets that a NUMA node touches, in Slurm's numbering, which runs socket by socket."""
    if not topology.get("equal_sockets") or topology.get("cpu_limit"):
        return None
    width = int(topology["cores_per_socket"])
    sockets = [socket for node in topology["numa_nodes"] if node["id"] == numa_node for socket in node["sockets"]]
    return ",".join(f"{socket * width}-{(socket + 1) * width - 1}" for socket in sockets) or None


def slice_devices(gpu: Mapping[str, Any], cores: str | None) -> list[Device]:
    """After three files of its own, the driver numbers 15 GPU instances a GPU, each with 8 compute instances."""
    found = []
    for each in sorted(gpu["slices"], key=lambda each: (each["gpu_instance_id"], each["compute_instance_id"])):
        instance = 3 + 9 * (15 * gpu["minor"] + each["gpu_instance_id"])
        own, shared = (f"{CAPS}{minor}" for minor in (instance + 1 + each["compute_instance_id"], instance))
        found.append(Device(each["type"], own, cores, (f"/dev/nvidia{gpu['minor']}", shared), each["uuid"]))
    return found


def devices(gpus: object, topology: Mapping[str, Any]) -> list[Device]:
    """What jobs can have: whole GPUs, and the devices of those in MIG mode."""
    known = checked(gpus)
    whole = [gpu for gpu in known if not gpu["sliced"]]
    sizes: dict[str, list[int]] = {}
    for gpu in whole:
        sizes.setdefault(type_name(gpu["name"]), []).append(gpu["memory_mib"] or 0)

    def distinct_type(gpu: Mapping[str, Any]) -> str:
        name = type_name(gpu["name"])
        # ECC alone takes up to an eighth of a card's memory; only more than that is another model.
        mixed = min(sizes[name]) and max(sizes[name]) > 1.2 * min(sizes[name])
        return f"{name}_{round(gpu['memory_mib'] / 1024)}gb" if mixed else name

    found = []
    for gpu in known:
        cores, file = core_range(gpu["numa_node"], topology), f"/dev/nvidia{gpu['minor']}"
        found += (
            slice_devices(gpu, cores) if gpu["sliced"] else [Device(distinct_type(gpu), file, cores, (), gpu["uuid"])]
        )
    return found


def whole_gpus(schedulable: Sequence[Device]) -> list[Device]:
    return [device for device in schedulable if not device.shared_files]


def nearby_cores(schedulable: Sequence[Device], taken: int) -> int | None:
    """The cores that each GPU can have on its own socket, while other jobs hold `taken` of them there."""
    crowds = Counter(device.cores for device in schedulable if device.cores)
    sizes = {cores: sum(int(last) - int(first) + 1 for first, last in SPAN.findall(cores)) for cores in crowds}
    return min((max(0, sizes[cores] - taken) // gpus for cores, gpus in crowds.items()), default=None)


def left_out(gpus: object) -> list[str]:
    return [
        f"/dev/nvidia{gpu['minor']} is in MIG mode and has no MIG device, so it is not scheduled."
        for gpu in checked(gpus)
        if gpu["sliced"] and not gpu["slices"]
    ]


def node_gres(schedulable: Sequence[Device], shards: int = 0) -> str:
    """The Gres= value of the node's line in slurm.conf."""
    counts = Counter(f"gpu:{device.type}" for device in schedulable) + Counter(
        shard=shards * len(whole_gpus(schedulable))
    )
    return ",".join(f"{name}:{count}" for name, count in counts.items())


def render(gpus: object, topology: Mapping[str, Any], shards: int = 0) -> str:
    schedulable, lines = devices(gpus, topology), []
    for device in schedulable:
        files = {"MultipleFiles" if device.shared_files else "File": ",".join([*device.shared_files, device.file])}
        lines += [*syntax.Keys(Name="gpu", Type=device.type, **files, Cores=device.cores).entity()]
    lines += [f"Name=shard Count={shards} File={device.file}" for device in whole_gpus(schedulable) if shards]
    return managed.seal([*(f"# {note}" for note in left_out(gpus)), *(lines or ["# No GPU to schedule."])])


def listed(text: str, node: str = "") -> dict[str, dict[str, str]]:
    """The line of each GPU or MIG device in a gres.conf, by its own device file. With `node`, only that one's."""
    found = {}
    for line in syntax.parse_lines(text):
        if line.get("name", "").lower() == "gpu" and (not node or node in syntax.host_list(line.get("nodename", node))):
            own = line["multiplefiles"].split(",")[-1] if "multiplefiles" in line else line.get("file", "")
            found.update(dict.fromkeys(syntax.host_list(own), line))
    return found


def counted(node_keys: Mapping[str, str]) -> int:
    """The GPUs that a node's line in slurm.conf gives it."""
    entries = (entry.split(":") for entry in re.sub(r"\(.*?\)", "", node_keys.get("gres", "")).split(","))
    return sum(int(parts[-1]) if parts[-1].isdigit() else 1 for parts in entries if parts[0].lower() == "gpu")
