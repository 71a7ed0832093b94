"""Run a CUDA kernel. This source is also handed to srun as the test job, so it imports nothing of the collection."""

from __future__ import annotations

import ctypes
import errno
import json
import os
import sys
from functools import partial
from typing import TypedDict

THREADS = 256
# Thread i stores i * i. The driver compiles PTX itself, so the host needs no CUDA toolkit.
KERNEL = b"""
.version 6.0
.target sm_50
.address_size 64
.visible .entry squares(.param .u64 out) {
  .reg .u32 %i, %square;
  .reg .u64 %address, %offset;
  ld.param.u64 %address, [out];
  cvta.to.global.u64 %address, %address;
  mov.u32 %i, %tid.x;
  mul.wide.u32 %offset, %i, 4;
  add.u64 %address, %address, %offset;
  mul.lo.u32 %square, %i, %i;
  st.global.u32 [%address], %square;
  ret;
}
"""


class KernelResult(TypedDict, total=False):
    device: str  # the GPU that ran the kernel
    count: int
    absent: str  # why the CUDA library could not be loaded
    error: str


class JobReport(TypedDict):
    job: str | None
    visible: str | None
    devices: dict[str, str]  # for each device file, "open" or the name of the error
    cuda: KernelResult


def try_open(path: str) -> str:
    try:
        os.close(os.open(path, os.O_RDONLY))
    except OSError as error:
        return errno.errorcode.get(error.errno or 0, "error")
    return "open"


def checked(cuda: ctypes.CDLL, name: str, *arguments: object) -> None:
    status = getattr(cuda, name)(*arguments)
    if status:
        text = ctypes.c_char_p()
        cuda.cuGetErrorName(status, ctypes.byref(text))
        raise RuntimeError(f"{name} gave {(text.value or b'error').decode()} ({status})")


def run_kernel(cuda: ctypes.CDLL) -> KernelResult:
    call = partial(checked, cuda)
    count, device, memory = ctypes.c_int(), ctypes.c_int(), ctypes.c_uint64()
    context, module, function = ctypes.c_void_p(), ctypes.c_void_p(), ctypes.c_void_p()
    name, result = ctypes.create_string_buffer(256), (ctypes.c_uint32 * THREADS)()
    size = ctypes.c_size_t(ctypes.sizeof(result))
    call("cuInit", 0)
    call("cuDeviceGetCount", ctypes.byref(count))
    call("cuDeviceGet", ctypes.byref(device), 0)
    call("cuDeviceGetName", name, len(name), device)
    call("cuDevicePrimaryCtxRetain", ctypes.byref(context), device)
    call("cuCtxSetCurrent", context)
    call("cuModuleLoadData", ctypes.byref(module), KERNEL)
    call("cuModuleGetFunction", ctypes.byref(function), module, b"squares")
    call("cuMemAlloc_v2", ctypes.byref(memory), size)
    parameters = (ctypes.c_void_p * 1)(ctypes.addressof(memory))
    call("cuLaunchKernel", function, 1, 1, 1, THREADS, 1, 1, 0, None, parameters, None)
    call("cuMemcpyDtoH_v2", result, memory, size)
    if list(result) != [index * index for index in range(THREADS)]:
        raise RuntimeError("the kernel ran, but its results are wrong")
    return {"device": name.value.decode(), "count": count.value}


def try_cuda() -> KernelResult:
    try:
        cuda = ctypes.CDLL("libcuda.so.1")
    except OSError as error:
        return {"absent": str(error)}
    try:
        return run_kernel(cuda)
    except RuntimeError as error:
        return {"error": str(error)}


def main(device_files: list[str]) -> None:
    report: JobReport = {
        "job": os.environ.get("SLURM_JOB_ID"),
        "visible": os.environ.get("CUDA_VISIBLE_DEVICES"),
        "devices": {path: try_open(path) for path in device_files},
        "cuda": try_cuda() if device_files else {},
    }
    sys.stdout.write(f"\nproof {json.dumps(report)}\n")


if __name__ == "__main__":
    main(sys.argv[1:])
