"""Which devices the check of a Chainer environment trains on. A stand-in replaces mpiexec."""

import json
from types import SimpleNamespace

import pytest

from plugins.module_utils.build import store
from plugins.module_utils.chainer import proof
from plugins.module_utils.mpi import launchers
from plugins.module_utils.report import software

MPI = {"path": "/mpi", "libdir": "/mpi/lib"}


@pytest.fixture
def mpiexec(monkeypatch):
    state = SimpleNamespace(no_gpu=None, devices=[])

    def run(_mpi, command, seconds):
        asked = next(word for word in command if word.startswith("--device=")).partition("=")[2]
        state.devices.append(asked)
        report = {"size": 2, "device": asked, "no_gpu": state.no_gpu if asked == "auto" else None, "checked": ["MPI"]}
        report |= {"first_loss": 2.3, "last_loss": 0.1, "weights": "a", "library": "/mpi/lib/libmpi.so", "modules": []}
        text = "\n".join(f"result {json.dumps(report | {'rank': rank})}" for rank in (0, 1))
        return SimpleNamespace(ok=not (state.no_gpu and asked == "cuda:0"), text=text)

    monkeypatch.setattr(launchers, "mpiexec", run)
    return state


@pytest.mark.parametrize("no_gpu", [None, "no GPU is visible", "the GPU's memory is taken"])
def test_chainerx_trains_on_cuda_only_where_a_gpu_is_usable(mpiexec, no_gpu):
    mpiexec.no_gpu = no_gpu
    wanted = {"path": "/env", "layers": ["top"], "on_gpu": True, "cuda": None, "chainerx": "cuda", "data": None}
    results = proof.train(wanted | {"mpi": {"other": MPI, "slurm_pmix": None}}, {"top": {"path": "/top"}}, {})
    assert mpiexec.devices == ["auto", "native:0", *([] if no_gpu else ["cuda:0"])]
    not_checked = [each["evidence"] for each in results if each["status"] != "passed"]
    assert not_checked == ([f"training on a GPU, because {no_gpu}"] if no_gpu else [])


@pytest.mark.parametrize(("inputs", "more"), [({}, []), ({"cuda": "13.0", "cudnn": "9"}, ["cuda:0"])])
def test_the_report_trains_on_each_back_end_that_was_built(mpiexec, tmp_path, inputs, more):
    sites = [tmp_path / "pkg" / name / "1-abc/site" for name in ("chainermn", "chainerx-cp312", "cupy-cp312")]
    sites[1].mkdir(parents=True)
    manifest = store.manifest_of(SimpleNamespace(identity="abc", inputs={"inputs": inputs}))
    (sites[1].parent / store.MANIFEST).write_text(json.dumps(manifest))
    host = SimpleNamespace(prefix=str(tmp_path), mpi=MPI, pmix=None, slurm={})
    software.Software.training(host, "/env", [str(site) for site in sites])
    assert mpiexec.devices == ["auto", "native:0", *more]
