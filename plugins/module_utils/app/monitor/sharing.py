"""Pass each node's latest sample to the other hosts of a cluster, in the node's field Extra in Slurm."""

from __future__ import annotations

import base64
import json
import zlib

from .model import Sample
from .node import Node

MARK = "gpunode1:"
# Each update makes slurmctld save the state of all nodes.
SECONDS = 30


def encode(sample: Sample) -> str:
    shared = {**sample, "interval": max(sample["interval"], SECONDS)}
    return MARK + base64.b64encode(zlib.compress(json.dumps(shared).encode())).decode()


def decode(extra: str) -> Sample | None:
    try:
        text = zlib.decompress(base64.b64decode(extra[len(MARK) :])) if extra.startswith(MARK) else b"null"
        found: Sample | None = json.loads(text)
    except (ValueError, zlib.error):
        return None
    # A node with an earlier release does not send this field.
    for card in found["gpus"] if found else ():
        card.setdefault("occupied", None)
    return found


def publish(node: Node, sample: Sample) -> None:
    """Store the sample in the node's Extra field, unless the site uses that field for something else."""
    extra = node.slurm.node(node.name).extra
    is_free = not extra or extra.startswith(MARK)
    if is_free and "extra_constraints" not in node.settings.get("schedulerparameters", ""):
        node.slurm.update_node(node.name, Extra=encode(sample))
