"""Ask pip which wheels TensorFlow depends on, using the metadata of the published wheel of the same release."""

from __future__ import annotations

import json
import os
import sys
import tempfile
from collections.abc import Mapping
from typing import Any

from ...module_utils import versions
from ...module_utils.errors import Refusal
from ...module_utils.system import process


def dependencies(wanted: Mapping[str, Any]) -> list[dict[str, str]]:
    machine, glibc = wanted["architecture"], versions.numbers(wanted["glibc"])[1]
    tags = [*(f"manylinux_2_{minor}" for minor in range(glibc, 4, -1)), "manylinux2014", "manylinux2010", "manylinux1"]
    with tempfile.TemporaryDirectory() as scratch:
        with open(f"{scratch}/constraints", "w", encoding="utf-8") as constraints:
            constraints.write(wanted["constraints"])
        done = process.run(
            [
                *(sys.executable, "-m", "pip", "install", "--dry-run", "--quiet", "--ignore-installed"),
                *(f"--report={scratch}/report", f"--target={scratch}/unused", f"--constraint={scratch}/constraints"),
                *("--only-binary=:all:", f"--python-version={wanted['python']}"),
                *(f"--platform={tag}_{machine}" for tag in tags),
                wanted["requirement"],
            ],
            3600,
            env=os.environ,
        )
        if not done.ok:
            said = "\n".join(done.text.splitlines()[-4:])
            raise Refusal(f"pip could not list what {wanted['requirement']} needs:\n{said}")
        with open(f"{scratch}/report", encoding="utf-8") as report:
            chosen = [each["download_info"] for each in json.load(report)["install"] if not each["requested"]]
    return [{"url": each["url"], "sha256": each["archive_info"]["hashes"]["sha256"]} for each in chosen]
