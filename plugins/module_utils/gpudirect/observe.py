"""Gather the facts that GPUDirect depends on: each GPU's capabilities, the kernel modules and the PCIe settings."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from ..build import settings
from ..driver import observe as driver
from ..hardware import cuda, pci
from ..hardware.model import Gpu, GpuInfo
from ..provision import observe as shared
from ..rdma import observe as rdma
from ..rdma import verbs
from ..system import files, isolated, kernel
from . import bus, model
from .model import GDRCOPY, GDRCOPY_MODULE, GdrCopy, GpuAbilities, GpuDirectFacts, Peermem

PARAMETERS = "/sys/module/ib_core/parameters"


def with_abilities(listed: Sequence[Gpu], seconds: int) -> list[GpuAbilities]:
    """Add each GPU's support for RDMA and DMA-BUF. Only one GPU of each model is queried."""
    models = {gpu["name"]: gpu["uuid"] or "" for gpu in listed}
    answers = {name: isolated.call(partial(cuda.abilities, uuid), "root", seconds) for name, uuid in models.items()}
    return [
        GpuAbilities(
            index=gpu["index"],
            uuid=gpu["uuid"],
            name=gpu["name"],
            pci_address=gpu["pci_address"],
            bar1_mib=gpu["bar1_mib"],
            rdma=answers[gpu["name"]].get("rdma"),
            dmabuf=answers[gpu["name"]].get("dmabuf"),
        )
        for gpu in listed
    ]


def peermem(release: str) -> Peermem | None:
    """Describe the module nvidia-peermem, or return None if the driver has none.

    If the driver was built without an RDMA stack, the module is a stub that depends on no ib_ module.
    """
    module, stack = kernel.module_file(release, f"{driver.MODULE}-peermem"), kernel.module_file(release, "ib_core")
    if not module:
        return None
    replaced = stack and "/kernel/" not in stack and os.path.getctime(stack) > os.path.getctime(module)
    return {"for_this_stack": "ib_" in kernel.modinfo(module, "depends") and not replaced}


def find_gdrcopy(prefix: str, release: str) -> GdrCopy:
    ours = f"{prefix}/pkg/{GDRCOPY}/current"
    libraries = (
        path for folder in (f"{ours}/lib", "/usr/lib*", "/usr/lib/*") for path in glob.glob(f"{folder}/libgdrapi.so.2")
    )
    return {
        "library": next(libraries, None),
        "version": os.readlink(ours).rpartition("/")[2].rpartition("-")[0] if os.path.islink(ours) else None,
        "module": bool(kernel.module_file(release, GDRCOPY_MODULE)),
        "dkms": [Path(path).parent.name for path in glob.glob(f"/var/lib/dkms/{GDRCOPY_MODULE}/*/source")],
        "driver_sources": bool(
            glob.glob("/usr/src/nvidia-*/nvidia/nv-p2p.c") + glob.glob("/usr/src/nvidia-*/*/nvidia/nv-p2p.c")
        ),
    }


def observe(seen: GpuInfo, seconds: int, prefix_given: object, with_offers: bool = False) -> GpuDirectFacts:
    paths = (model.UNIT_PATH, model.NEAREST_ADAPTERS)
    host = shared.observe(("libc6-dev", "glibc-devel"), () if with_offers else None, paths, [model.UNIT])
    listed = with_abilities(seen["gpus"], seconds) if seen["status"] == "ok" else []
    found = rdma.observe(None, listed)
    adapters = {device["name"]: device["pci_address"] or "" for device in found["devices"]}
    places = {pair["gpu"]: gpu["pci_address"] or "" for gpu, pair in zip(listed, found["pairs"])}
    ends = [(places[pair["gpu"]], adapters[pair["device"]]) for pair in found["pairs"]]
    prefix = settings.prefix_of(prefix_given, True, os.path.expanduser("~"))
    return {
        **host,
        **found,
        "prefix": prefix,
        "gpus": listed,
        "gpu_problem": seen["problem"],
        "open_modules": "Open Kernel Module" in files.read_stripped("/proc/driver/nvidia/version"),
        "verbs_dmabuf": verbs.has_dmabuf(),
        "peer_memory_interface": bool(ends)
        and " ib_register_peer_memory_client" in files.read_stripped("/proc/kallsyms"),
        "peermem": peermem(host["kernel"]),
        "dkms": driver.dkms_modules(),
        "loaded": kernel.loaded("nvidia_peermem", "nv_peer_mem", GDRCOPY_MODULE),
        "first_generation": [
            f"{path.name}={files.read_stripped(path)}" for path in sorted(Path(PARAMETERS).glob("gpu_direct_*"))
        ],
        "virtual": bool(re.search(r"^flags.* hypervisor\b", files.read_stripped("/proc/cpuinfo"), re.MULTILINE)),
        "redirecting": bus.redirecting(pci.DEVICES, ends),
        "translated": sorted(
            {address for pair in ends for address in pair if bus.is_translated(pci.DEVICES / address)}
        ),
        "gdrcopy": find_gdrcopy(prefix, host["kernel"]),
    }
