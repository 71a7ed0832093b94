import json
import os
import subprocess
import time

import pytest

from plugins.module_utils.build import job, prune
from plugins.module_utils.errors import Refusal

LONG_AGO = (time.time() - 90 * 86400,) * 2


@pytest.fixture
def make(tmp_path):
    def made(name, number, link=None, **depends):
        build = tmp_path / f"pkg/{name}/{number}.0-{str(number) * 16}"
        build.mkdir(parents=True)
        inputs = {"depends": {other: str(each) * 64 for other, each in depends.items()}}
        (build / "gpunode-manifest.json").write_text(json.dumps({"format": 1, "inputs": inputs}))
        (build / "library.so").write_text("code")
        os.utime(build / "library.so", LONG_AGO)
        if link:
            (build.parent / link).symlink_to(build.name)
        return build

    return made


def run(prefix, days=None, preview=False):
    return prune.prune({"gpunode_prefix": str(prefix)}, days, preview)


def test_the_builds_in_use_and_their_dependencies_stay(make, tmp_path):
    old, kept = [make("ucx", 1), make("mpi", 1, ucx=1)], [make("ucx", 2), make("ucx", 3, "current")]
    kept += [make("mpi", 2, "previous", ucx=2), make("mpi", 3, "current", ucx=3), tmp_path / "pkg/mpi/my-notes"]
    kept[-1].mkdir()
    (tmp_path / "modulefiles/mpi").mkdir(parents=True)
    for build in (old[1], kept[3]):
        (tmp_path / "modulefiles/mpi" / build.name[:3]).write_text(f"prepend-path PATH {build}/bin")
    assert len(run(tmp_path, preview=True)["lines"]) == 2
    assert all(build.exists() for build in old)
    assert run(tmp_path)["changed"]
    assert [build.exists() for build in (*old, *kept)] == [False] * 2 + [True] * 5
    assert os.listdir(tmp_path / "modulefiles/mpi") == ["3.0"]
    assert not run(tmp_path)["changed"]


def test_a_build_stays_if_a_program_or_an_environment_uses_it_or_if_it_was_read_lately(make, tmp_path):
    on_path, python, read = make("mpi", 1), make("python", 1), make("ucx", 1)
    (tmp_path / "envs/a").mkdir(parents=True)
    (tmp_path / "envs/a/pyvenv.cfg").write_text(f"home = {python}/bin\n")
    os.utime(read / "library.so", (time.time() - 5 * 86400, LONG_AGO[1]))
    with subprocess.Popen(["/bin/cat"], env={"PATH": f"{on_path}/bin"}, stdin=subprocess.PIPE):
        assert not run(tmp_path)["changed"]
        assert run(tmp_path, days="3")["changed"]
    assert [each.exists() for each in (on_path, python, read)] == [True, True, False]


def test_nothing_is_removed_beside_a_running_build_or_for_a_bad_value(make, tmp_path):
    old = make("mpi", 1)
    (tmp_path / "var/jobs").mkdir(parents=True)
    with open(tmp_path / "var/jobs/lock", "w") as lock:
        job.take(lock)
        with pytest.raises(Refusal, match="A build is running"):
            run(tmp_path)
    with pytest.raises(Refusal, match="gpunode_prune_days is 'week'"):
        run(tmp_path, days="week")
    assert old.exists()


def test_a_build_that_a_job_takes_into_use_before_the_lock_is_free_stays(make, tmp_path, monkeypatch):
    old, take = make("mpi", 1), job.take

    def take_after_the_job(lock):
        (old.parent / "current").symlink_to(old.name)
        return take(lock)

    monkeypatch.setattr(job, "take", take_after_the_job)
    assert not run(tmp_path)["changed"]
    assert old.exists()
