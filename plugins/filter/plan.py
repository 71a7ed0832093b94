# Copyright: the gpunode.hpc contributors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
name: plan
short_description: Reach the collection's planning code from a role
description:
  - Calls one planning function, with the entries of the input as its arguments.
  - A refusal comes back as a dictionary with the key C(refusal), so that the role can fail with those words alone.
  - This filter is a part of the collection's roles. Use those; it may change in any release.
positional: subject
options:
  _input:
    description: Variables and observations, by name.
    type: dict
    required: true
  subject:
    description: Which function to call.
    type: str
    required: true
author: gpunode.hpc contributors (@gpunode)
"""

EXAMPLES = r"""
munge_plan: "{{ {'host': observed.host} | gpunode.hpc.plan('munge') }}"
"""

RETURN = r"""
_value:
  description: The plan.
  type: raw
"""

from collections.abc import Callable, Mapping
from typing import Any

from ..module_utils import features
from ..module_utils.chainer import plan as chainer
from ..module_utils.driver import plan as driver
from ..module_utils.errors import Refusal
from ..module_utils.exam import request as exam
from ..module_utils.gpudirect import plan as gpudirect
from ..module_utils.mpi import plan as mpi
from ..module_utils.mpi import summary as mpi_summary
from ..module_utils.munge import plan as munge
from ..module_utils.munge import rotation_plan as rotation
from ..module_utils.ofed import plan as ofed
from ..module_utils.provision import summary as hardware_summary
from ..module_utils.slurm import cluster, summary
from ..module_utils.slurm import plan as slurm
from ..module_utils.tensorflow import plan as tensorflow
from ..module_utils.toolchain import plan as toolchain
from ..plugin_utils import allotment, shipped
from ..plugin_utils.offline import choice as offline

PLANNERS: dict[str, Callable[..., object]] = {
    "chainer": lambda **given: chainer.plan(**given, files=shipped.with_toolchain("chainermn_env")),
    "chainer_summary": chainer.summary,
    "container": features.container,
    "driver": driver.plan,
    "exam": exam.read,
    "gpudirect": gpudirect.plan,
    "hardware_summary": hardware_summary.lines,
    "ipoib": allotment.plan,
    "ipoib_claim": allotment.claim,
    "mpi": mpi.plan,
    "mpi_summary": mpi_summary.lines,
    "munge": munge.plan,
    "munge_rotation": rotation.plan,
    "ofed": ofed.plan,
    "offline": offline.plan,
    "site": features.site,
    "slurm": slurm.plan,
    "slurm_cluster": cluster.plan,
    "slurm_member": cluster.describe,
    "slurm_summary": summary.lines,
    "tensorflow": lambda **given: tensorflow.plan(**given, files=shipped.with_toolchain("tf_source_build")),
    "tensorflow_source": lambda **given: tensorflow.source(**given, files=shipped.with_toolchain("tf_source_build")),
    "tensorflow_summary": tensorflow.summary,
    "toolchain": lambda **given: toolchain.plan(**given, files=shipped.files("toolchain")),
    "toolchain_summary": toolchain.summary,
}


def plan(arguments: Mapping[str, Any], subject: str) -> object:
    try:
        return PLANNERS[subject](**arguments)
    except Refusal as refusal:
        return {"refusal": str(refusal)}


class FilterModule:
    def filters(self) -> dict[str, Callable[..., object]]:
        return {"plan": plan}
