"""Turn a list of GPUs into Slurm's generic resources (GRES), and write or read the text of gres.conf."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ... import values
from ...errors import Refusal
from ...hardware.model import Topology
from ...system import managed
from .. import syntax
from ..model import Line

# Words of a product name that say who made it or how it is mounted, not which model it is.
NOISE = re.compile(r"nvidia|geforce|tesla|pcie|sxm\d*|hbm\d*e?|\d+gb?|generation|server|workstation|edition")
CAPS = "/dev/nvidia-caps/nvidia-cap"
SPAN = re.compile(r"(\d+)-(\d+)")


class Device(NamedTuple):
    type: str
    file: str  # the device file that no other device uses
    cores: str | None
    shared_files: tuple[str, ...] = ()  # a MIG device also needs the files of its GPU and its GPU instance
    uuid: str | None = None

    @property
    def gpu_file(self) -> str:
        return self.shared_files[0] if self.shared_files else self.file


class Card(NamedTuple):
    """A validated entry of gpu_info's list. Validation is needed because users of gres_conf may write their own."""

    name: str
    minor: int
    numa_node: int | None
    memory_mib: int
    uuid: str | None
    slices: list[Device] | None  # None unless it is in MIG mode


def type_name(product: str | None) -> str:
    words = [word for word in re.findall(r"[a-z0-9]+", (product or "").lower()) if not NOISE.fullmatch(word)]
    name = "_".join(words) or "nvidia"
    # Slurm would read gpu:3090 as a count.
    return f"nvidia_{name}" if name[0].isdigit() else name


def mig_device(name: str, given: object, minor: int) -> Device:
    """Compute a MIG device's files in /dev/nvidia-caps from its ids.

    The driver uses the first 3 numbers itself. Each GPU then has 15 GPU instances, and each of those has one number of
    its own followed by 8 for its compute instances.
    """
    device = values.mapping(name, given)
    gpu_id, compute_id = (
        values.count(f"{name}.{key}", device.get(key)) for key in ("gpu_instance_id", "compute_instance_id")
    )
    size = values.count(f"{name}.memory_mib", device.get("memory_mib") or 0)
    profile = re.sub(
        r"[^a-z0-9.]+", "_", values.trimmed(device.get("profile") or f"mig_{round(size / 1024)}gb").lower()
    )
    instance = 3 + 9 * (15 * minor + gpu_id)
    shared = (f"/dev/nvidia{minor}", f"{CAPS}{instance}")
    return Device(profile, f"{CAPS}{instance + 1 + compute_id}", None, shared, device.get("uuid"))


def card(name: str, given: object) -> Card:
    gpu = values.mapping(name, given)
    if values.unset(gpu.get("minor")):
        fix = "without it the GPU's device file is unknown. Use the whole output of nvidia-smi -q -x."
        raise values.refuse(f"{name}.minor", None, fix)

    def number(key: str) -> int | None:
        return None if values.unset(gpu.get(key)) or str(gpu[key]) == "-1" else values.count(f"{name}.{key}", gpu[key])

    minor, mig = values.count(f"{name}.minor", gpu["minor"]), values.mapping(f"{name}.mig", gpu.get("mig"))
    listed = enumerate(values.sequence(f"{name}.mig.devices", mig.get("devices")))
    slices = [mig_device(f"{name}.mig.devices[{at}]", each, minor) for at, each in listed]
    slices.sort(key=lambda device: int(device.file[len(CAPS) :]))
    model = syntax.value_text(f"{name}.name", gpu.get("name") or "")
    in_mig_mode = values.flag(f"{name}.mig", mig.get("enabled"))
    size = number("memory_mib") or 0
    return Card(model, minor, number("numa_node"), size, gpu.get("uuid"), slices if in_mig_mode else None)


def cards(gpus: object) -> list[Card]:
    found = [card(f"gpus[{at}]", each) for at, each in enumerate(values.sequence("gpus", gpus))]
    for minor, times in Counter(gpu.minor for gpu in found).items():
        if times > 1:
            raise Refusal(f"gpus has {times} entries with minor {minor}: list each device file once.")
    return sorted(found, key=lambda gpu: gpu.minor)


def core_range(numa_node: int | None, topology: Topology | None) -> str | None:
    """Return the value of Cores= for a NUMA node: all cores of its sockets, numbered socket by socket."""
    if not topology or not topology["equal_sockets"] or topology.get("cpu_limit"):
        return None
    width = int(topology["cores_per_socket"])
    sockets = [socket for node in topology["numa_nodes"] if node["id"] == numa_node for socket in node["sockets"]]
    return ",".join(f"{socket * width}-{(socket + 1) * width - 1}" for socket in sockets) or None


def devices(gpus: object, topology: Topology | None = None, taken_cores: int = 0) -> list[Device]:
    """Return the schedulable devices: whole GPUs, and the MIG devices of GPUs in MIG mode.

    Slurm rejects a job whose default CPUs do not fit on its GPUs' sockets. Cores= is therefore left out if any socket
    has fewer cores than GPUs once other jobs have taken `taken_cores` of them.
    """
    known, found = cards(gpus), []
    for gpu in known:
        name, cores = type_name(gpu.name), core_range(gpu.numa_node, topology)
        if gpu.slices is not None:
            found += [device._replace(cores=cores) for device in gpu.slices]
            continue
        sizes = [each.memory_mib for each in known if each.slices is None and type_name(each.name) == name]
        # ECC alone takes up to an eighth of a card's memory; only a larger difference means another model.
        if min(sizes) and max(sizes) > 1.2 * min(sizes):
            name += f"_{round(gpu.memory_mib / 1024)}gb"
        found.append(Device(name, f"/dev/nvidia{gpu.minor}", cores, (), gpu.uuid))
    return [device._replace(cores=None) for device in found] if nearby_cores(found, taken_cores) == 0 else found


def in_slurm_order(schedulable: Sequence[Device]) -> list[Device]:
    """Slurm numbers a node's devices type by type, as slurm.conf lists the types."""
    types = list(dict.fromkeys(device.type for device in schedulable))
    return sorted(schedulable, key=lambda device: types.index(device.type))


def link_lists(schedulable: Sequence[Device], links: Mapping[frozenset[str], int]) -> dict[str, str]:
    """Return the value of Links= for each device file, or nothing if all pairs of GPUs are linked equally.

    `links` has the number of NVLinks between each pair of device files.
    """
    files = [device.file for device in in_slurm_order(schedulable)]
    rows = {one: [-1 if one == other else links.get(frozenset((one, other)), 0) for other in files] for one in files}
    differ = len({count for row in rows.values() for count in row} - {-1}) > 1
    return {file: ",".join(map(str, row)) for file, row in rows.items()} if differ else {}


def whole_gpus(schedulable: Sequence[Device]) -> list[Device]:
    return [device for device in schedulable if not device.shared_files]


def nearby_cores(schedulable: Sequence[Device], taken: int) -> int | None:
    """The cores that each GPU can have on its own socket, while other jobs hold `taken` of them there."""
    crowds = Counter(device.cores for device in schedulable if device.cores)
    sizes = {cores: sum(int(last) - int(first) + 1 for first, last in SPAN.findall(cores)) for cores in crowds}
    return min((max(0, sizes[cores] - taken) // gpus for cores, gpus in crowds.items()), default=None)


def left_out(gpus: object) -> list[str]:
    """Return a warning for each GPU that is in MIG mode but has no MIG device."""
    empty = (gpu for gpu in cards(gpus) if gpu.slices == [])
    return [f"/dev/nvidia{gpu.minor} is in MIG mode and has no MIG device, so it is not scheduled." for gpu in empty]


def node_gres(schedulable: Sequence[Device], shards: int = 0) -> str:
    """The Gres= value of the node's line in slurm.conf."""
    counts = Counter(f"gpu:{device.type}" for device in schedulable)
    counts += Counter(shard=shards * len(whole_gpus(schedulable)))
    return ",".join(f"{name}:{count}" for name, count in counts.items())


def render(
    gpus: object,
    topology: Topology | None,
    shards: int = 0,
    taken_cores: int = 0,
    links: Mapping[frozenset[str], int] | None = None,
) -> str:
    schedulable = devices(gpus, topology, taken_cores)
    lists = link_lists(schedulable, links or {})
    lines: list[str] = []
    for device in schedulable:
        files = {"MultipleFiles" if device.shared_files else "File": ",".join([*device.shared_files, device.file])}
        keys = syntax.Keys(Name="gpu", Type=device.type, **files, Cores=device.cores, Links=lists.get(device.file))
        lines += keys.entity()
    lines += [f"Name=shard Count={shards} File={device.file}" for device in whole_gpus(schedulable) if shards]
    return managed.with_header([*(f"# {note}" for note in left_out(gpus)), *(lines or ["# No GPU to schedule."])])


def listed(text: str, node: str = "") -> dict[str, Line]:
    """Parse gres.conf into the line of each GPU or MIG device, by device file. `node` limits this to one node."""
    found = {}
    for line in syntax.parse_lines(text):
        if line.get("name", "").lower() == "gpu" and (not node or node in syntax.host_list(line.get("nodename", node))):
            own = line["multiplefiles"].split(",")[-1] if "multiplefiles" in line else line.get("file", "")
            found.update(dict.fromkeys(syntax.host_list(own), line))
    return found


def counted(node_keys: Line) -> int:
    """Return the number of GPUs in the Gres= value of a node's line in slurm.conf."""
    return syntax.gres_counts(node_keys.get("gres", ""))["gpu"]
