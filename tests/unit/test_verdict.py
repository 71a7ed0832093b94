import pytest
from fake_slurm import node_record

from plugins.module_utils.errors import Refusal
from plugins.module_utils.slurm import answers
from plugins.module_utils.slurm.check import verdict


def report(outcomes=("open", "EPERM"), visible="0", **cuda):
    devices = {f"/dev/nvidia{minor}": outcome for minor, outcome in enumerate(outcomes)}
    return {"job": "7", "visible": visible, "devices": devices, "cuda": cuda or {"device": "H100"}}


def test_a_full_pass():
    assert [each["status"] for each in verdict.judge_job(report(), "nobody", confined=True)] == ["passed"] * 3


def test_without_libcuda_the_kernel_is_not_called_proved():
    job, kernel = verdict.judge_job(report(absent="no libcuda"), "nobody", confined=False)
    assert (job["status"], job["evidence"]) == ("passed", "srun ran job 7 as nobody with one GPU")
    assert (kernel["status"], "no libcuda" in kernel["evidence"]) == ("not_provable", True)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (report(("open", "ENXIO")), "could open 2"),
        (report(("EPERM", "EPERM")), "could open 0"),
        (report(visible=None), "CUDA_VISIBLE_DEVICES=None"),
        (report(error="cuInit gave CUDA_ERROR_SYSTEM_NOT_READY"), "SYSTEM_NOT_READY.*fabricmanager"),
    ],
)
def test_failures(given, message):
    with pytest.raises(Refusal, match=message):
        verdict.judge_job(given, "nobody", confined=True)


@pytest.mark.parametrize(
    ("state", "reason", "resumed"),
    [
        ("IDLE+DRAIN", "Low RealMemory [slurm@2026]", True),
        ("IDLE+DRAIN+INVALID_REG", "Low RealMemory", False),
        ("IDLE+DRAIN", "new fans on Monday [root@2026]", False),
    ],
)
def test_only_slurms_own_settled_drains_are_lifted(state, reason, resumed):
    node = answers.node(node_record(state=state, reason=reason))
    assert not node.takes_jobs
    assert verdict.drained_by_slurm(node) == resumed
