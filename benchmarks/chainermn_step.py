"""Time a ChainerMN step of two ranks through MPI, with UCC and without it. Run it in ChainerMN's environment."""

from __future__ import annotations

import json
import os
import statistics
import subprocess
import sys
import time

WIDTH, LAYERS, BATCH, STEPS, LEAST_GAIN = 2048, 7, 128, 25, 5


def train() -> None:
    import chainer
    import chainermn
    import cupy
    import numpy

    rank = int(os.environ["OMPI_COMM_WORLD_LOCAL_RANK"])
    device = chainer.get_device(f"@cupy:{rank % cupy.cuda.runtime.getDeviceCount()}")
    device.use()
    numpy.random.seed(rank)
    inputs = device.send(numpy.random.randn(BATCH, WIDTH).astype(numpy.float32))
    labels = device.send(numpy.random.randint(WIDTH, size=BATCH).astype(numpy.int32))
    layer = chainer.Sequential(chainer.links.Linear(WIDTH, WIDTH), chainer.functions.tanh)
    model, communicator = layer.repeat(LAYERS), chainermn.create_communicator("flat")
    model.to_device(device)
    communicator.bcast_data(model)
    optimizer = chainermn.create_multi_node_optimizer(chainer.optimizers.SGD(0.5), communicator).setup(model)
    steps, losses = [], []
    for _step in range(STEPS):
        started = time.perf_counter()
        loss = chainer.functions.softmax_cross_entropy(model(inputs), labels)
        model.cleargrads()
        loss.backward()
        optimizer.update()
        losses.append(float(loss.array))
        steps.append(time.perf_counter() - started)
    if rank == 0:
        print(json.dumps([model.count_params(), statistics.median(steps[5:]), losses[0], losses[-1]]))


def main() -> int:
    command = ["mpiexec", "--allow-run-as-root", "-n", "2", sys.executable, __file__, "rank"]
    results = []
    for name, env in (("With UCC", {}), ("Without UCC", {"OMPI_MCA_coll_ucc_enable": "0"})):
        size, seconds, first, last = json.loads(
            subprocess.check_output(command, env={**os.environ, **env}).splitlines()[-1]
        )
        print(f"{name}: {1000 * seconds:.1f} ms a step, {size} parameters, and the loss fell from {first} to {last}")
        results.append((seconds, last))
    (ours, loss), (plain, other_loss) = results
    print(f"A step is {plain / ours:.1f} times as fast (least {LEAST_GAIN}).")
    return 0 if plain / ours >= LEAST_GAIN and loss == other_loss else 1


if __name__ == "__main__":
    if sys.argv[1:]:
        train()
    else:
        sys.exit(main())
