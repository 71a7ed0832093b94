"""Check GPUDirect: each GPU's adapter copies data within that GPU's memory, and GDRCopy writes into GPU memory."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Callable
from functools import partial

from .. import checks
from ..checks import CheckResult
from ..errors import Fault
from ..hardware import cuda
from ..rdma import proof as rdma
from ..rdma import verbs
from ..system import isolated
from . import findings
from .method import NAMES, Method, capable
from .model import GdrCopyTrial, GpuDirectFacts, Transfer, Trials


def plan_trials(chosen: Method, host: GpuDirectFacts, with_gdrcopy: bool) -> Trials:
    states = {(device["name"], port["number"]): port["state"] for device in host["devices"] for port in device["ports"]}
    transfers: list[Transfer] = [
        {**pair, "uuid": gpu["uuid"] or "", "state": states[pair["device"], pair["port"]]}
        for gpu in capable(host)
        for pair in host["pairs"]
        if chosen.name and pair["gpu"] == gpu["index"]
    ]
    library = host["gdrcopy"]["library"] if with_gdrcopy else None
    return Trials(
        method=chosen.name,
        reason=chosen.reason,
        transfers=transfers,
        findings=findings.bus_problems(host),
        gdrcopy=GdrCopyTrial(library=library, uuid=host["gpus"][0]["uuid"] or "") if library else None,
    )


def through_adapter(pair: Transfer, method: str) -> dict[str, object]:
    memory = cuda.Memory(pair["uuid"], 2 * verbs.HALF)
    return verbs.transfer(pair["device"], pair["port"], memory, memory.export() if method == "dmabuf" else None)


def through_gdrcopy(wanted: GdrCopyTrial) -> dict[str, object]:
    memory, library = cuda.Memory(wanted["uuid"], verbs.HALF), ctypes.CDLL(wanted["library"])
    library.gdr_open.restype = ctypes.c_void_p
    opened, handle, window = ctypes.c_void_p(library.gdr_open()), ctypes.c_ulong(), ctypes.c_void_p()
    if not opened:
        raise RuntimeError("/dev/gdrdrv cannot be opened")
    size, data = ctypes.c_size_t(memory.size), os.urandom(memory.size)
    for name, *arguments in (
        ("gdr_pin_buffer", opened, memory.pointer, size, ctypes.c_uint64(0), 0, ctypes.byref(handle)),
        ("gdr_map", opened, handle, ctypes.byref(window), size),
        ("gdr_copy_to_mapping", handle, window, data, size),
    ):
        status = getattr(library, str(name))(*arguments)
        if status:
            raise RuntimeError(f"{name} gave {status}")
    if memory.read() != data:
        raise RuntimeError("the data did not arrive")
    return {"mebibytes": memory.size >> 20}


def check(wanted: Trials) -> list[CheckResult]:
    method = wanted["method"] or ""
    trials: dict[str, Callable[[], dict[str, object]]] = {}
    results = [] if method else [checks.not_provable(f"GPUDirect RDMA, because {wanted['reason']}")]
    for pair in wanted["transfers"]:
        what = f"GPU {pair['gpu']} through {pair['device']}:{pair['port']} by {NAMES[method]}"
        if pair["state"] == "active":
            trials[what] = partial(through_adapter, pair, method)
        else:
            results.append(checks.not_provable(f"a write into {what}, because that port is {pair['state']}"))
    if wanted["gdrcopy"]:
        trials["GPU 0 by GDRCopy"] = partial(through_gdrcopy, wanted["gdrcopy"])
    for what, trial in trials.items():
        found = isolated.call(trial, rdma.USER, rdma.SECONDS)
        if "mebibytes" in found:
            written = f"the user {rdma.USER} wrote {found['mebibytes']} MiB into {what}"
            results.append(checks.passed(f"{written}, and it arrived intact"))
        elif "unable" in found or cuda.OCCUPIED.search(found["error"]) or "libcuda.so.1" in found["error"]:
            reason = found.get("unable") or found["error"]
            results.append(checks.not_provable(f"a write into {what}: {reason}", retry=True))
        else:
            causes = [f"{finding}." for finding in wanted["findings"]] or ["Look for NVRM and adapter lines in dmesg."]
            raise Fault(f"A write into {what} failed: {found['error']}.", "\n".join(causes))
    return results
