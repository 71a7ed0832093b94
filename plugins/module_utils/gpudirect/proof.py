"""Prove GPUDirect: each GPU's adapter copies data within that GPU's memory, and GDRCopy writes into it."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from ..errors import Fault
from ..hardware import cuda
from ..rdma import proof as rdma
from ..rdma import verbs
from ..system import host, isolated, records
from .method import NAMES

RECORD = "proof-gpudirect"


def through_adapter(pair: Mapping[str, Any], method: str) -> dict[str, Any]:
    memory = cuda.Memory(pair["uuid"], 2 * verbs.HALF)
    return verbs.transfer(pair["device"], pair["port"], memory, memory.export() if method == "dmabuf" else None)


def through_gdrcopy(wanted: Mapping[str, Any]) -> dict[str, Any]:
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


def attempt(wanted: Mapping[str, Any]) -> dict[str, Any]:
    method = wanted["method"]
    trials: dict[str, Callable[[], dict[str, Any]]] = {}
    proved: list[str] = []
    unproved = [] if method else [f"GPUDirect RDMA, as {wanted['reason']}"]
    for pair in wanted["transfers"]:
        what = f"GPU {pair['gpu']} through {pair['device']}:{pair['port']} by {NAMES[method]}"
        if pair["state"] == "active":
            trials[what] = partial(through_adapter, pair, method)
        else:
            unproved.append(f"a write into {what}, as that port is {pair['state']}")
    if wanted["gdrcopy"]:
        trials["GPU 0 by GDRCopy"] = partial(through_gdrcopy, wanted["gdrcopy"])
    settled = bool(trials)
    for what, trial in trials.items():
        found = isolated.call(trial, rdma.USER, rdma.SECONDS)
        if "mebibytes" in found:
            proved.append(f"{rdma.USER} wrote {found['mebibytes']} MiB into {what}, and it arrived whole")
        elif "unable" in found or cuda.OCCUPIED.search(found["error"]) or "libcuda.so.1" in found["error"]:
            unproved.append(f"a write into {what}: {found.get('unable') or found['error']}")
            settled = False
        else:
            causes = [f"{finding}." for finding in wanted["findings"]] or ["Look for NVRM and adapter lines in dmesg."]
            raise Fault(f"A write into {what} failed: {found['error']}.", "\n".join(causes))
    return {"proved": proved, "unproved": unproved, "settled": settled}


def prove(wanted: Mapping[str, Any], force: bool) -> dict[str, Any]:
    host.require_root()
    return records.prove_once(RECORD, wanted["fingerprint"], force or wanted["force"], partial(attempt, wanted))
