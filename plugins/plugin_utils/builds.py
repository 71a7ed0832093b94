"""The planners and summaries of the roles that build software, with the lock files that the collection ships."""

from __future__ import annotations

from functools import partial

from ..module_utils.chainer import plan as chainer
from ..module_utils.mpi import plan as mpi
from ..module_utils.mpi import summary as mpi_summary
from ..module_utils.tensorflow import plan as tensorflow
from ..module_utils.toolchain import plan as toolchain
from . import shipped

TENSORFLOW_FILES = shipped.with_toolchain("tf_source_build")

plan_chainer = partial(chainer.plan, files=shipped.with_toolchain("chainermn_env"))
plan_mpi = partial(mpi.plan, lock=shipped.toolchain_files()["lock"])
plan_tensorflow = partial(tensorflow.plan, files=TENSORFLOW_FILES)
plan_tensorflow_source = partial(tensorflow.source, files=TENSORFLOW_FILES)
plan_toolchain = partial(toolchain.plan, files=shipped.toolchain_files())

describe_chainer = chainer.summary
describe_mpi = mpi_summary.lines
describe_tensorflow = tensorflow.summary
describe_toolchain = toolchain.summary
