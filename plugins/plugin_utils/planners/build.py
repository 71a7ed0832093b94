"""The planners and summaries of the roles that build software."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial

from ...module_utils.chainer import plan as chainer
from ...module_utils.mpi import plan as mpi
from ...module_utils.mpi import summary as mpi_summary
from ...module_utils.tensorflow import plan as tensorflow
from ...module_utils.toolchain import plan as toolchain
from .. import shipped
from ..offline import choice as offline

TENSORFLOW_FILES = shipped.with_toolchain("tf_source_build")
PLANNERS: dict[str, Callable[..., Mapping[str, object]]] = {
    "chainer": partial(chainer.plan, files=shipped.with_toolchain("chainermn_env")),
    "mpi": mpi.plan,
    "offline": offline.plan,
    "tensorflow": partial(tensorflow.plan, files=TENSORFLOW_FILES),
    "tensorflow_source": partial(tensorflow.source, files=TENSORFLOW_FILES),
    "toolchain": partial(toolchain.plan, files=shipped.toolchain_files()),
}
SUMMARIES: dict[str, Callable[..., list[str]]] = {
    "chainer": chainer.summary,
    "mpi": mpi_summary.lines,
    "tensorflow": tensorflow.summary,
    "toolchain": toolchain.summary,
}
