"""Prove an installed TensorFlow: it imports, lists its devices, and multiplies two matrices rightly."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

from .. import checks
from ..checks import CheckResult
from ..errors import Refusal
from ..system import process

SIZE = 48
# Small whole numbers, whose products are exact even in a GPU's shortened floats.
LEFT = [[(3 * row + column) % 7 - 3 for column in range(SIZE)] for row in range(SIZE)]
RIGHT = [[(row + 5 * column * column) % 11 - 5 for column in range(SIZE)] for row in range(SIZE)]
PROGRAM = """
import json, sys
import tensorflow as tf
left, right = json.load(sys.stdin)
devices = [device.name for device in tf.config.list_logical_devices()]
tf.config.set_soft_device_placement(False)
products = {}
for name in [name for name in devices if ":GPU:" in name or ":CPU:" in name]:
    with tf.device(name):
        product = tf.matmul(tf.constant(left, tf.float32), tf.constant(right, tf.float32))
    products[product.device.rpartition("/device:")[2]] = product.numpy().tolist()
print("\\nresult", json.dumps({"version": tf.__version__, "file": tf.__file__, "products": products}))
"""


def judge(done: process.Outcome, site: str, on_gpu: bool, has_gpu: bool) -> list[CheckResult]:
    lines = [line for line in done.stdout.splitlines() if line.startswith("result ")]
    last_words = "\n".join(done.stderr.splitlines()[-12:]) or done.text
    if not (done.ok and lines):
        raise Refusal(f"TensorFlow in {site} does not work:\n{last_words}")
    found = json.loads(lines[-1].partition(" ")[2])
    if not found["file"].startswith(f"{site}/"):
        raise Refusal(f"Python takes TensorFlow from {found['file']}, and not from {site}. Remove that copy.")
    right = [[sum(a * b for a, b in zip(row, column)) for column in zip(*RIGHT)] for row in LEFT]
    wrong = [device for device, product in found["products"].items() if product != right]
    if wrong or not found["products"]:
        raise Refusal(f"TensorFlow in {site} gives a wrong matrix product on {', '.join(wrong) or 'no device'}.")
    saw_gpu = any(device.startswith("GPU") for device in found["products"])
    if on_gpu and has_gpu and not saw_gpu:
        raise Refusal(f"TensorFlow in {site} sees none of the host's GPUs. Check the driver. It said:\n{last_words}")
    why = "this host has none" if on_gpu else "the build is for the CPU"
    evidence = f"TensorFlow {found['version']} multiplied two matrices rightly on {', '.join(found['products'])}"
    without_gpu = [checks.not_provable(f"a GPU, as {why}")] if (on_gpu or has_gpu) and not saw_gpu else []
    return [checks.passed(evidence), *without_gpu]


def multiply(
    python: str, site: str, planned: Mapping[str, Any], user: str | None, env: Mapping[str, str]
) -> list[CheckResult]:
    # It would take all of a GPU's memory from whoever is using it.
    settings = {**env, "TF_FORCE_GPU_ALLOW_GROWTH": "true", "PYTHONDONTWRITEBYTECODE": "1"}
    # With a GPU that it has no machine code for, the driver compiles for many minutes.
    done = process.run([python, "-c", PROGRAM], 3600, user=user, env=settings, stdin=json.dumps([LEFT, RIGHT]))
    return judge(done, site, planned["on_gpu"], planned["has_gpu"])
