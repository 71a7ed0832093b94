import socket
from types import SimpleNamespace

import pytest
from fake_slurm import FakeSlurm, job_row, node_record

from plugins.module_utils.slurm.check import admission
from plugins.module_utils.slurm.client import DaemonError, SlurmError, munged_died
from plugins.module_utils.system.process import Outcome


@pytest.mark.parametrize("form", ["{}", "socket={}", "cred_expire=60,socket={},ttl=30"])
def test_only_a_socket_that_is_left_behind_means_that_munged_died(tmp_path, form):
    keys = {"authinfo": form.format(tmp_path / "munge")}
    assert not munged_died(keys)
    with socket.socket(socket.AF_UNIX) as munged:
        munged.bind(str(tmp_path / "munge"))
        munged.listen()
        assert not munged_died(keys)
    assert munged_died(keys)
    assert not munged_died({**keys, "authtype": "auth/slurm"})


@pytest.mark.parametrize(
    ("state", "error", "status"),
    [
        ("COMPLETED", "", "passed"),
        ("", "slurm_load_jobs error: Invalid job id specified", "passed"),
        ("FAILED", "", "failed"),
        ("", "slurm_load_jobs error: Socket timed out on send/recv operation", "not_provable"),
    ],
)
def test_a_users_job_passes_only_if_squeue_answers(state, error, status):
    slurm = FakeSlurm()
    slurm.job_rows, slurm.failing = [job_row(7, State=state)], {"squeue": Outcome(1, "", error)} if error else {}
    user = SimpleNamespace(pw_name="alice", pw_dir="/home/alice")
    assert admission.run_job(slurm, "dgx", user)["status"] == status


@pytest.mark.parametrize(
    ("program", "outcome", "daemon"),
    [
        ("squeue", Outcome(1, "", "slurm_load_jobs error: Unable to contact slurm controller"), "slurmctld"),
        ("squeue", Outcome(None, "", ""), "slurmctld"),
        ("squeue", Outcome(1, "", "squeue: error: Munge encode failed: Failed to access"), "munged"),
        ("sacctmgr", Outcome(1, "", "failed to open persistent connection to host:localhost:6819"), "slurmdbd"),
    ],
)
def test_an_error_names_the_daemon_at_fault(program, outcome, daemon):
    slurm = FakeSlurm()
    slurm.failing = {program: outcome}
    with pytest.raises(DaemonError, match=f"^{daemon} does not answer"):
        slurm.jobs() if program == "squeue" else slurm.gpu_limits()


def test_a_killed_munged_is_named_without_running_a_command(tmp_path):
    slurm = FakeSlurm()
    slurm.first_settings = {"authinfo": f"socket={tmp_path}/munge"}
    with socket.socket(socket.AF_UNIX) as munged:
        munged.bind(f"{tmp_path}/munge")
    with pytest.raises(DaemonError, match=r"^munged"):
        slurm.cancel(7)
    assert slurm.requests == []


def test_a_rejection_is_not_a_dead_daemon():
    slurm = FakeSlurm()
    slurm.failing = {"scontrol": Outcome(1, "", "slurm_update error: Invalid node state specified")}
    assert slurm.undrain("dgx") is False
    with pytest.raises(SlurmError, match=r"rejected.*Invalid node state"):
        slurm.drain("dgx", "fans")


@pytest.mark.parametrize(
    ("state", "reason", "takes_jobs", "in_force"),
    [
        ("MIXED", "", True, ""),
        ("IDLE", "an old drain", True, ""),
        ("IDLE+DRAIN", "(resumed) : new fans [2 of 4], State=IDLE", False, "new fans [2 of 4], State=IDLE"),
        ("IDLE*", "", False, ""),
        ("DOWN+NOT_RESPONDING", "Not responding", False, "Not responding"),
    ],
)
def test_the_state_of_a_node(state, reason, takes_jobs, in_force):
    slurm = FakeSlurm()
    slurm.node_records = [node_record("other"), node_record("dgx", state, reason, extra="a b")]
    node = slurm.nodes()[1]
    assert (node.name, node.takes_jobs, node.reason, node.extra, node.cpus) == ("dgx", takes_jobs, in_force, "a b", 224)


def test_a_jobs_name_cannot_pose_as_another_job():
    slurm, name = FakeSlurm(), "x|\nJobId=7 JobName=y\n     Nodes=dgx CPU_IDs=0 GRES=gpu:4(IDX:0-3)\n"
    slurm.job_rows = [job_row(7, "gpu:1(IDX:2)", Name=name)]
    (job,) = slurm.jobs()
    assert (job.name, slurm.allocated_gres(job, "dgx")) == (name, "gpu:1(IDX:2)")
