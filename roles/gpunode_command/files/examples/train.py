"""Fit a small network to made-up data: on a GPU if there is one, and on several under torchrun."""

from __future__ import annotations

import argparse
import os
import signal
import threading
from pathlib import Path

import torch


def options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=300)
    parser.add_argument("--learning-rate", type=float, default=0.01)
    parser.add_argument("--checkpoint", type=Path, help="carry on from this file, and save to it")
    return parser.parse_args()


def save(path: Path, step: int, model: torch.nn.Module, optimizer: torch.optim.Optimizer) -> None:
    """The new file replaces the old one only when it is whole."""
    torch.save({"step": step, "model": model.state_dict(), "optimizer": optimizer.state_dict()}, f"{path}.new")
    Path(f"{path}.new").replace(path)


def resume(path: Path, model: torch.nn.Module, optimizer: torch.optim.Optimizer) -> int:
    saved = torch.load(path, map_location="cpu")
    model.load_state_dict(saved["model"])
    optimizer.load_state_dict(saved["optimizer"])
    return int(saved["step"])


def across_ranks(model: torch.nn.Module, device: str) -> torch.nn.Module:
    if device != "cpu":
        torch.cuda.set_device(device)
    torch.distributed.init_process_group("gloo" if device == "cpu" else "nccl")
    return torch.nn.parallel.DistributedDataParallel(model)


def main() -> int:
    asked, stop = options(), threading.Event()
    rank, ranks = int(os.environ.get("RANK", "0")), int(os.environ.get("WORLD_SIZE", "1"))
    device = f"cuda:{os.environ.get('LOCAL_RANK', '0')}" if torch.cuda.is_available() else "cpu"
    model = torch.nn.Sequential(torch.nn.Linear(32, 256), torch.nn.ReLU(), torch.nn.Linear(256, 1)).to(device)
    optimizer = torch.optim.Adam(model.parameters(), asked.learning_rate)
    first = resume(asked.checkpoint, model, optimizer) if asked.checkpoint and asked.checkpoint.exists() else 0
    if asked.checkpoint:
        # Slurm sends this signal a while before it kills a job.
        signal.signal(signal.SIGTERM, lambda _number, _frame: stop.set())
    network = across_ranks(model, device) if ranks > 1 else model
    print(f"Rank {rank} of {ranks} starts at step {first} on {device}\n", end="", flush=True)

    for step in range(first + 1, asked.steps + 1):
        inputs = torch.randn(256, 32, device=device)
        loss = torch.nn.functional.mse_loss(network(inputs), inputs.mean(1, keepdim=True))
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        is_stopping = stop.is_set()
        if asked.checkpoint and rank == 0 and (is_stopping or step % 1000 == 0):
            save(asked.checkpoint, step, model, optimizer)
        if is_stopping:
            print(f"Stopped at step {step}")
            return 1
        if step == asked.steps and rank == 0:
            print(f"Finished {step} steps with a loss of {loss.item():.4f}")
    if ranks > 1:
        # Delete the DistributedDataParallel model before the process group. In the other order, PyTorch can
        # deadlock, and the job then hangs until its time limit.
        del network
        torch.distributed.destroy_process_group()
    return 0


if __name__ == "__main__":
    raise SystemExit(main())
