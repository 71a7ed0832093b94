"""Choose the kernel interface through which an adapter reaches GPU memory, and give the reason for the choice."""

from __future__ import annotations

from typing import NamedTuple

from .. import values, versions
from .model import GpuAbilities, GpuDirectFacts

NAMES = {"dmabuf": "DMA-BUF", "peermem": "nvidia-peermem", "nv_peer_mem": "nv_peer_mem"}


class Method(NamedTuple):
    name: str | None
    reason: str


def why_no_dmabuf(host: GpuDirectFacts) -> str | None:
    if versions.numbers(host["kernel"]) < (5, 12):
        return f"the kernel {host['kernel']} is older than 5.12"
    if not host["open_modules"]:
        return "the driver's kernel modules are not the open ones"
    if not host["verbs_dmabuf"]:
        return "the host has no libibverbs with DMA-BUF, which came in rdma-core 34"
    unable = [str(gpu["index"]) for gpu in capable(host) if gpu["dmabuf"] is False]
    return f"GPU {', '.join(unable)} cannot export one" if unable else None


def why_no_peermem(host: GpuDirectFacts) -> str | None:
    if "nvidia_peermem" in host["loaded"]:
        return None
    if "nv_peer_mem" in host["loaded"]:
        return "the legacy nv_peer_mem is loaded, and only one of the two may be"
    if not host["peer_memory_interface"]:
        return "the kernel's RDMA stack has no interface for it; ofed_source=doca_ofed brings one"
    if not host["peermem"]:
        return "the driver lacks that module, which came with branch 470"
    if not (host["peermem"]["for_this_stack"] or host["dkms"]):
        return "that module was built without this RDMA stack, and not by DKMS; install the driver again"
    return None


def capable(host: GpuDirectFacts) -> list[GpuAbilities]:
    """The GPUs that support GPUDirect RDMA. One that could not be queried is included; the test transfer decides."""
    return [gpu for gpu in host["gpus"] if gpu["rdma"] is not False]


def why_no_gpudirect(host: GpuDirectFacts) -> str | None:
    if not host["gpus"]:
        return host["gpu_problem"] or "the host has no GPU"
    if not capable(host):
        return "no GPU here supports it (GeForce cards do not)"
    return None if host["pairs"] else "the host has no RDMA adapter on its PCI bus"


def read(given: object) -> str:
    return values.choice("gpudirect_method", given or "auto", ("auto", "dmabuf", "peermem"))


def choose(asked: str, host: GpuDirectFacts) -> Method:
    unavailable = why_no_gpudirect(host)
    if unavailable:
        return Method(None, unavailable)
    obstacles = {"dmabuf": why_no_dmabuf(host), "peermem": why_no_peermem(host)}
    if asked != "auto":
        if obstacles[asked]:
            raise values.refuse("gpudirect_method", asked, f"{obstacles[asked]}. Change that, or unset the variable.")
        return Method(asked, "gpudirect_method asks for it")
    if not obstacles["dmabuf"]:
        return Method("dmabuf", "kernel, driver and RDMA stack all support it, and it needs no module of its own")
    no_dmabuf = f"DMA-BUF is not possible ({obstacles['dmabuf']})"
    if not obstacles["peermem"]:
        return Method("peermem", no_dmabuf)
    if "nv_peer_mem" in host["loaded"]:
        return Method("nv_peer_mem", f"{no_dmabuf}, and this legacy module is loaded")
    return Method(None, f"{no_dmabuf}, nor is nvidia-peermem ({obstacles['peermem']})")
