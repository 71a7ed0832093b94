"""Check an installed TensorFlow: it must import, list its devices, and compute a product and a convolution."""

from __future__ import annotations

import itertools
import json
from collections.abc import Mapping

from .. import checks
from ..checks import CheckResult
from ..errors import Refusal
from ..system import process
from .model import Devices

SIZE = 48
# Small integers, whose products are exact even in a GPU's reduced-precision floats.
LEFT = [[(3 * row + column) % 7 - 3 for column in range(SIZE)] for row in range(SIZE)]
RIGHT = [[(row + 5 * column * column) % 11 - 5 for column in range(SIZE)] for row in range(SIZE)]
# An image, and filters of 3 by 3 pixels. cuDNN's faster algorithms round a little, unlike the product.
SIDE, CHANNELS, ROUNDING = 6, 4, 0.05
IMAGE = [[LEFT[row][column:][:CHANNELS] for column in range(SIDE)] for row in range(SIDE)]
FILTERS = [
    [[RIGHT[3 * row + column + at][:CHANNELS] for at in range(CHANNELS)] for column in range(3)] for row in range(3)
]
PROGRAM = """
import json, sys
import tensorflow as tf
left, right, image, filters = json.load(sys.stdin)
devices = [device.name for device in tf.config.list_logical_devices()]
tf.config.set_soft_device_placement(False)
products, convolutions = {}, {}
for name in [name for name in devices if ":GPU:" in name or ":CPU:" in name]:
    with tf.device(name):
        product = tf.matmul(tf.constant(left, tf.float32), tf.constant(right, tf.float32))
        filtered = tf.nn.conv2d(tf.constant([image], tf.float32), tf.constant(filters, tf.float32), 1, "VALID")
    device = product.device.rpartition("/device:")[2]
    products[device], convolutions[device] = product.numpy().tolist(), filtered.numpy().tolist()[0]
found = {"version": tf.__version__, "file": tf.__file__, "products": products, "convolutions": convolutions}
print("\\nresult", json.dumps(found))
"""


def convolution() -> list[list[list[int]]]:
    taps, places = list(itertools.product(range(3), range(3), range(CHANNELS))), range(SIDE - 2)

    def pixel(row: int, column: int, channel: int) -> int:
        return sum(IMAGE[row + y][column + x][at] * FILTERS[y][x][at][channel] for y, x, at in taps)

    return [[[pixel(row, column, channel) for channel in range(CHANNELS)] for column in places] for row in places]


def is_close(found: list[list[list[float]]]) -> bool:
    numbers = [[number for row in each for pixel in row for number in pixel] for each in (found, convolution())]
    return len(numbers[0]) == len(numbers[1]) and all(abs(a - b) <= ROUNDING for a, b in zip(*numbers))


def judge(done: process.Outcome, site: str, on_gpu: bool, has_gpu: bool) -> list[CheckResult]:
    lines = [line for line in done.stdout.splitlines() if line.startswith("result ")]
    stderr_tail = "\n".join(done.stderr.splitlines()[-12:]) or done.text
    if not (done.ok and lines):
        raise Refusal(f"TensorFlow in {site} does not work:\n{stderr_tail}")
    found = json.loads(lines[-1].partition(" ")[2])
    if not found["file"].startswith(f"{site}/"):
        raise Refusal(f"Python takes TensorFlow from {found['file']}, and not from {site}. Remove that copy.")
    right = [[sum(a * b for a, b in zip(row, column)) for column in zip(*RIGHT)] for row in LEFT]
    wrong = [device for device, product in found["products"].items() if product != right]
    if wrong or not found["products"]:
        raise Refusal(f"TensorFlow in {site} gives a wrong matrix product on {', '.join(wrong) or 'no device'}.")
    wrong = [device for device, filtered in found["convolutions"].items() if not is_close(filtered)]
    if wrong:
        raise Refusal(f"TensorFlow in {site} gives a wrong convolution on {', '.join(wrong)}. Check its cuDNN.")
    saw_gpu = any(device.startswith("GPU") for device in found["products"])
    if on_gpu and has_gpu and not saw_gpu:
        raise Refusal(f"TensorFlow in {site} sees none of the host's GPUs. Check the driver. It said:\n{stderr_tail}")
    why = "this host has none" if on_gpu else "the build is for the CPU"
    devices = ", ".join(found["products"])
    evidence = f"TensorFlow {found['version']} computed a matrix product and a convolution correctly on {devices}"
    without_gpu = [checks.not_provable(f"a GPU, because {why}")] if (on_gpu or has_gpu) and not saw_gpu else []
    return [checks.passed(evidence), *without_gpu]


def multiply(python: str, site: str, planned: Devices, user: str | None, env: Mapping[str, str]) -> list[CheckResult]:
    # By default TensorFlow reserves all of a GPU's memory, which other users may need.
    settings = {**env, "TF_FORCE_GPU_ALLOW_GROWTH": "true", "PYTHONDONTWRITEBYTECODE": "1"}
    # With a GPU that it has no machine code for, the driver compiles for many minutes.
    done = process.run(
        [python, "-c", PROGRAM], 3600, user=user, env=settings, stdin=json.dumps([LEFT, RIGHT, IMAGE, FILTERS])
    )
    return judge(done, site, planned["on_gpu"], planned["has_gpu"])
