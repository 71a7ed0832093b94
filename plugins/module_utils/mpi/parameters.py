"""The run-time parameters of Open MPI and UCC. They can change without a rebuild."""

from __future__ import annotations

from .. import versions
from .request import Request

FILE, UCC_FILE = "etc/openmpi-mca-params.conf", "share/ucc.conf"
NOTICE = "# Written by gpunode.hpc, which replaces it when it differs."
# Below this size, starting a kernel takes longer than copying through main memory.
SMALLEST = "768k"
# The calls that UCC leaves to Open MPI. It rejects the whole list if two entries overlap.
DECLINED = (
    f"allreduce,reduce,reduce_scatter:0-{SMALLEST}",
    f"reduce_scatter:{SMALLEST}-inf:host",
    "allgather,alltoall:host",
)
# A larger sum goes in pieces, which bounds the GPU memory that UCC takes for it.
PIECES = "thresh=256M:fragsize=256M:nfrags=1:pdepth=1:sequential"
# UCC hangs if it declines a call on only some ranks. So it does not get Bcast, Gather and the like, whose root often
# has another datatype than the other ranks. They already copy from GPU to GPU.
WITH_UCC = {
    "coll_ucc_enable": ("1", "Reduce GPU buffers on the GPU."),
    "coll_ucc_priority": ("100", "Ask UCC first. What it declines goes to Open MPI's own collectives."),
    "coll_ucc_cts": ("allreduce,reduce,reduce_scatter_block,allgather,alltoall", "The others gain nothing from UCC."),
}


def for_openmpi(version: str, asked: Request, has_ucc: bool, is_prebuilt: bool = False) -> str:
    quiet = "The CUDA parts cannot load on a host without a driver, and are not needed there."
    if versions.is_in(version, "5"):
        ours = {"mca_base_component_show_load_errors": ("^accelerator,rcache,btl/smcuda", quiet)}
    else:
        ours = {"opal_warn_on_missing_libcuda": ("0", quiet)}
    if asked.use_ucx:
        ours["opal_common_ucx_tls"] = ("any", "Use UCX on a host without InfiniBand too: it copies from GPU to GPU.")
        ours["opal_common_ucx_devices"] = ("any", "And prefer it there to ob1, which has to pin a file in /tmp.")
    ours.update(WITH_UCC if has_ucc else {})
    if is_prebuilt:
        ours["btl"] = ("^uct,ofi,usnic", "UCX replaces these transports.")
        ours["mtl"] = ("^ofi", "UCX replaces this transport too.")
    lines = [f"{NOTICE} Set openmpi_cuda_mca instead."]
    for name, (value, reason) in ours.items():
        lines += [] if name in asked.mca else [f"# {reason}", f"{name} = {value}"]
    return "\n".join([*lines, *(f"{name} = {value}" for name, value in asked.mca.items() if value is not None), ""])


def for_ucc() -> str:
    lines = [
        f"{NOTICE} A variable of the same name overrides a line.",
        "# UCX copies between GPUs directly, over NVLink where there is one.",
        "UCC_TLS=ucp,self",
        "# The score 0 leaves a call to Open MPI: small sums, and everything but Allreduce and Reduce in main memory.",
        f"UCC_TL_UCP_TUNE={'#'.join(f'{each}:0' for each in DECLINED)}",
        "# By default, a sum in place goes in pieces of 1 MiB on a GPU. That is slow, and hangs beside host buffers.",
        *(f"UCC_TL_UCP_{name}_PIPELINE={PIECES}" for name in ("ALLREDUCE_SRA_KN", "REDUCE_SRG_KN")),
    ]
    return "\n".join([*lines, ""])
