import socket
from types import SimpleNamespace

import pytest

from plugins.module_utils.slurm.check import admission
from plugins.module_utils.slurm.gather import queue
from plugins.module_utils.system.process import Outcome


@pytest.mark.parametrize("form", ["{}", "socket={}", "cred_expire=60,socket={},ttl=30"])
def test_only_a_socket_that_is_left_behind_means_that_munged_died(tmp_path, form):
    keys = {"authinfo": form.format(tmp_path / "munge")}
    assert not queue.munged_died(keys)
    with socket.socket(socket.AF_UNIX) as munged:
        munged.bind(str(tmp_path / "munge"))
        munged.listen()
        assert not queue.munged_died(keys)
    assert queue.munged_died(keys)
    assert not queue.munged_died({**keys, "authtype": "auth/slurm"})


@pytest.mark.parametrize(
    ("squeue", "status"),
    [
        (Outcome(0, "COMPLETED\n", ""), "passed"),
        (Outcome(1, "", "slurm_load_jobs error: Invalid job id specified"), "passed"),
        (Outcome(0, "FAILED\n", ""), "failed"),
        (Outcome(1, "", "slurm_load_jobs error: Socket timed out on send/recv operation"), "not_provable"),
    ],
)
def test_a_users_job_passes_only_if_squeue_answers(squeue, status):
    answers = {"sbatch": Outcome(0, "7\n", ""), "squeue": squeue, "scancel": Outcome(0, "", "")}
    slurm = SimpleNamespace(run=lambda name, *_words, **_more: answers[name], partition_tiers=lambda _node: {"gpu": 1})
    user = SimpleNamespace(pw_name="alice", pw_dir="/home/alice")
    assert admission.run_job(slurm, "node1", user)["status"] == status
