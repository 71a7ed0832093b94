"""Trains the example on every rank, each with its own part of the data. Start it with mpiexec or srun."""

from __future__ import annotations

import argparse
import hashlib
import json
import os
import re
import socket
import time
from pathlib import Path
from typing import Any

import chainer
import chainermn
import mlp
import mpi4py
import numpy
from chainer.backends import cuda
from mpi4py import MPI

WORLD = MPI.COMM_WORLD
NO_GPU = {
    "NoDevice": "no GPU is visible",
    "InsufficientDriver": "the host has no NVIDIA driver for this CUDA",
    "StubLibrary": "the host has no NVIDIA driver",
    "libcuda.so.1": "the host has no NVIDIA driver",
    "MemoryAllocation": "the GPU's memory is taken",
    "DevicesUnavailable": "the GPU is taken",
}


def choose_device(asked: str) -> tuple[str, str | None]:
    """Chainer's name for it; and, for auto, why it is not a GPU. Ranks on one host take its GPUs in turn."""
    if asked not in ("auto", "gpu"):
        return "@numpy" if asked == "cpu" else asked, None
    local_rank, why = WORLD.Split_type(MPI.COMM_TYPE_SHARED).rank, None
    try:
        cuda.check_cuda_available()
        number = local_rank % cuda.cupy.cuda.runtime.getDeviceCount()
        cuda.cupy.cuda.Device(number).use()
        cuda.cupy.cuda.runtime.memGetInfo()
    except RuntimeError as error:
        known = {**NO_GPU, "No module named 'cupy'": "this environment has no CuPy"}
        why = next((reason for sign, reason in known.items() if sign in str(error)), None)
        if asked == "gpu" or not why:
            raise
    why = next(filter(None, WORLD.allgather(why)), None)
    return ("@numpy", why) if why else (f"@cupy:{number}", None)


def turn_on_gpu() -> int:
    """How many earlier ranks share this rank's GPU."""
    gpus = WORLD.allgather((socket.gethostname(), cuda.cupy.cuda.Device().pci_bus_id))
    return int(gpus[: WORLD.rank].count(gpus[WORLD.rank]))


def choose_communicator(asked: str, on_gpu: bool) -> str:
    """NCCL needs a GPU for each rank. `flat` hands GPU buffers to MPI."""
    if not on_gpu:
        return "naive"
    return "pure_nccl" if asked == "nccl" or (asked == "auto" and not WORLD.allreduce(turn_on_gpu())) else "flat"


def check_mean(communicator: Any, device: Any) -> None:
    """The gradients are whole numbers, so that their mean is exact but for one rounding."""
    model = mlp.Mlp()
    model.to_device(device)
    patterns = [numpy.arange(each.size, dtype=numpy.float32).reshape(each.shape) % 251 for each in model.params()]
    for parameter, pattern in zip(model.params(), patterns):
        parameter.grad = device.send(pattern * (communicator.rank + 1))
    communicator.multi_node_mean_grad(model)
    for parameter, pattern in zip(model.params(), patterns):
        numpy.testing.assert_allclose(
            chainer.backend.CpuDevice().send(parameter.grad), pattern * (communicator.size + 1) / 2, 1e-6
        )


def train(communicator: Any, device: Any, iterations: int, data: str | None) -> tuple[list[float], str, float]:
    """Return the losses, a hash of the weights, and the median milliseconds of a step.

    Each rank starts from other weights, until ChainerMN aligns them.
    """
    numpy.random.seed(WORLD.rank)
    images, labels = (each[WORLD.rank :: WORLD.size] for each in mlp.load(data))
    model = mlp.Mlp()
    model.to_device(device)
    communicator.bcast_data(model)
    optimizer = chainermn.create_multi_node_optimizer(chainer.optimizers.SGD(mlp.RATE), communicator).setup(model)
    losses, steps = [], []
    for iteration in range(iterations):
        started = time.perf_counter()
        chosen = numpy.random.randint(len(labels), size=mlp.BATCH)
        loss = chainer.functions.softmax_cross_entropy(model(device.send(images[chosen])), device.send(labels[chosen]))
        model.cleargrads()
        loss.backward()
        optimizer.update()
        # Reading the loss waits for the GPU.
        losses.append(float(loss.array))
        steps.append(1000 * (time.perf_counter() - started))
        if WORLD.rank == 0 and iteration % 100 == 99:
            mean, step = numpy.mean(losses[-100:]), numpy.median(steps[-100:])
            print(f"iteration {iteration + 1}: loss {mean:.4f}, {step:.1f} ms a step", flush=True)
    weights = b"".join(chainer.backend.CpuDevice().send(each.array).tobytes() for each in model.params())
    return losses, hashlib.sha256(weights).hexdigest()[:16], float(numpy.median(steps))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="auto", help="auto, cpu, gpu, or one of ChainerX's such as native:0")
    parser.add_argument("--communicator", default="auto", choices=["auto", "mpi", "nccl"], help="for GPUs")
    parser.add_argument("--iterations", type=int, default=300)
    parser.add_argument("--data", help="MNIST's folder or an .npz; without it, made-up digits")
    parser.add_argument("--check", action="store_true", help="first check the mean of known gradients")
    options = parser.parse_args()
    if options.iterations < 1:
        parser.error(f"--iterations is {options.iterations}: give 1 or more")
    chainermn.global_except_hook.add_hook()
    name, no_gpu = choose_device(options.device)
    device, on_gpu = chainer.get_device(name), name.startswith("@cupy")
    device.use()
    kind = choose_communicator(options.communicator, on_gpu)
    communicator, checked = chainermn.create_communicator(kind), []
    if options.check:
        check_mean(communicator, device)
        checked.append("NCCL" if kind == "pure_nccl" else "MPI")
    if options.check and kind == "flat":
        apart = WORLD.Split(turn_on_gpu())
        check_mean(chainermn.create_communicator("pure_nccl", apart), device)
        checked.append(f"NCCL (on {apart.size} GPU{'s' * (apart.size > 1)})")
    losses, weights, step_ms = train(communicator, device, options.iterations, options.data)
    library = re.search(r"/\S+/libmpi\.so\S*", Path("/proc/self/maps").read_text(encoding="utf-8"))
    result = {
        "rank": WORLD.rank,
        "size": WORLD.size,
        "device": name,
        "no_gpu": no_gpu,
        "checked": checked,
        "first_loss": losses[0],
        "last_loss": float(numpy.mean(losses[-5:])),
        "weights": weights,
        "step_ms": round(step_ms, 2),
        "library": library and library[0],
        "modules": [module.__file__ for module in (chainer, chainermn, numpy, mpi4py)],
    }
    os.write(1, f"result {json.dumps(result)}\n".encode())


if __name__ == "__main__":
    main()
