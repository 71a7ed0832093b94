"""Downloads and variables for tests of the role chainermn_env. `python -m hosts.chainer` prints the variables."""

import json

from plugins.module_utils.chainer import profiles, recipes
from plugins.plugin_utils import shipped

from . import mpi

FILES = shipped.with_toolchain("chainermn_env")


def layers(minor, python="/usr/bin/python3"):
    described = {"base": python, "version": [3, minor], "abi": f"cpython-3{minor}-x86_64-linux-gnu"}
    return recipes.Layers({"python": described, "architecture": "x86_64"}, FILES["own"])


def variables(minor=11):
    wheels = (layers(minor).wheel(pin, ".") for pin in profiles.base_pins(minor))
    tools = [tool["url"] for tool in mpi.TOOLS]
    return mpi.variables([recipes.CHAINER, *(wheel for wheel in wheels if wheel["url"] not in tools)])


if __name__ == "__main__":
    print(json.dumps(variables()))
