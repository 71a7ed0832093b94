"""The times of boosts and maintenance, and the jobs that need an offline GPU."""

import time
from types import SimpleNamespace

import pytest
from fake_slurm import FakeSlurm, job_row

from plugins.module_utils.app.monitor import too_large
from plugins.module_utils.app.shared import dates
from plugins.module_utils.errors import Refusal


def test_a_time_ahead_is_a_length_or_a_date():
    assert abs(dates.ahead("--until", " 3D") - time.time() - 3 * 86400) < 5
    tomorrow = int(time.time()) + 86400
    assert dates.ahead("--until", time.strftime("%Y-%m-%dT%H:%M:%S", time.localtime(tomorrow))) == tomorrow


@pytest.mark.parametrize(
    ("given", "fix"),
    [("friday", "such as 3d"), ("9999-12-31T23:30", "such as 3d"), ("2020-01-01", "a time after"), ("60w", "a year")],
)
def test_a_wrong_time_is_refused(given, fix):
    with pytest.raises(Refusal, match=f"--until is '{given}': .*{fix}"):
        dates.ahead("--until", given)


@pytest.mark.parametrize(
    ("asked", "is_too_large"),
    [
        ({"tres-per-job": "gres:gpu:4"}, False),
        ({"tres-per-job": "gres:gpu:h100:4"}, True),
        ({"tres-per-job": "gres:gpu:4", "ReqNodes": "a"}, True),
        ({"tres-per-job": "gres:gpu:7"}, False),
        ({"tres-per-job": "gres:gpu:8"}, True),
        ({"tres-per-job": "", "tres-per-node": "gres:gpu:4", "NumNodes": "2"}, True),
    ],
)
def test_which_jobs_need_the_offline_gpu_of_a_cluster(asked, is_too_large):
    slurm = FakeSlurm()
    holder = {"UserName": "root", "Name": "gpunode-offline", "NodeList": "a", "tres-per-job": "gres:gpu:h100:1"}
    slurm.job_rows = [job_row(1, **holder), job_row(2, State="PENDING", **asked)]
    node = SimpleNamespace(config=SimpleNamespace(nodes={"a": {"gres": "gpu:h100:4"}, "b": {"gres": "gpu:a100:4"}}))
    assert bool(too_large.find(node, slurm.jobs())) == is_too_large
