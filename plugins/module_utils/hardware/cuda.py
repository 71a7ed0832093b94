"""Query a GPU's capabilities and allocate its memory with the CUDA driver API. Use it through `isolated.call`."""

from __future__ import annotations

import ctypes
import os
import re
from functools import partial

from . import probe

# These errors are not faults: other jobs occupy the GPU, or it is in MIG mode and has no instance.
OCCUPIED = re.compile(r"CUDA_ERROR_(OUT_OF_MEMORY|DEVICE_UNAVAILABLE|NO_DEVICE)\b")
ATTRIBUTES = {"rdma": 116, "dmabuf": 124}
SYNC_MEMOPS, DMA_BUF_FD = 6, 1


def start(uuid: str) -> ctypes.CDLL:
    """Initialise CUDA with this GPU as device 0. Several UUIDs, separated by commas, are numbered in order."""
    os.environ["CUDA_VISIBLE_DEVICES"] = uuid
    library = ctypes.CDLL("libcuda.so.1")
    probe.checked(library, "cuInit", 0)
    return library


def abilities(uuid: str) -> dict[str, bool]:
    """Whether the GPU supports RDMA and DMA-BUF. An attribute that an old driver does not know counts as false."""
    library, value = start(uuid), ctypes.c_int()
    return {
        name: not library.cuDeviceGetAttribute(ctypes.byref(value), number, 0) and bool(value.value)
        for name, number in ATTRIBUTES.items()
    }


class Memory:
    """A buffer in GPU memory. It is freed only when the process ends."""

    def __init__(self, uuid: str, size: int, device: int = 0) -> None:
        self.call, self.size = partial(probe.checked, start(uuid)), size
        self.context, self.pointer = ctypes.c_void_p(), ctypes.c_uint64()
        self.call("cuDevicePrimaryCtxRetain", ctypes.byref(self.context), device)
        self.call("cuCtxSetCurrent", self.context)
        self.call("cuMemAlloc_v2", ctypes.byref(self.pointer), ctypes.c_size_t(size))
        self.call("cuPointerSetAttribute", ctypes.byref(ctypes.c_uint(1)), SYNC_MEMOPS, self.pointer)
        self.address = self.pointer.value

    def write(self, data: bytes) -> None:
        self.call("cuMemcpyHtoD_v2", self.pointer, data, ctypes.c_size_t(len(data)))

    def read(self) -> bytes:
        data = ctypes.create_string_buffer(self.size)
        self.call("cuMemcpyDtoH_v2", data, self.pointer, ctypes.c_size_t(self.size))
        return data.raw

    def export(self) -> int:
        """Export the buffer as a DMA-BUF, and return the file descriptor."""
        descriptor, size = ctypes.c_int(), ctypes.c_size_t(self.size)
        self.call(
            "cuMemGetHandleForAddressRange",
            ctypes.byref(descriptor),
            self.pointer,
            size,
            DMA_BUF_FD,
            ctypes.c_uint64(0),
        )
        return descriptor.value
