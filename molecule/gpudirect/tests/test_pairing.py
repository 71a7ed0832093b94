"""A stand-in bus: GPU 0 shares a switch with the only adapter, and GPU 1 is on the other socket."""

from hosts import standin
from hosts.playbook import role

SHOW = "gpunode-nearest-adapters printenv UCX_NET_DEVICES NCCL_IB_HCA"


def test_a_job_gets_its_gpus_adapter(alice):
    for visible in ("0", "1,0", standin.uuid(1)):
        assert alice(f"CUDA_VISIBLE_DEVICES={visible} {SHOW}").stdout == "mlx5_0:1\n=mlx5_0:1\n"


def test_a_job_without_gpus_gets_no_setting(alice):
    assert alice("CUDA_VISIBLE_DEVICES= gpunode-nearest-adapters sh -c 'echo ran $UCX_NET_DEVICES'").stdout == "ran\n"


def test_the_settings_follow_an_adapter_that_udev_renames(host, alice):
    host.check_output("sh -c 'cd /sys/bus/pci/devices/0001:03:00.0/infiniband; mv mlx5_0 ibp3s0'")
    assert alice('eval "$(gpunode-nearest-adapters)"; echo "$NCCL_IB_HCA"').stdout == "=ibp3s0:1\n"


def test_the_summary_names_the_faults_and_reports_no_passed_check(target):
    run = role(target, "gpudirect").passed()
    for phrase in (
        "RDMA yes, DMA-BUF no, BAR1 256 MiB, nearest adapter mlx5_0:1 (switch)",
        "GPU 0 has a BAR1 window of at most 256 MiB",
        "GPU 1 and its nearest adapter, mlx5_0, are on different sockets",
        "Not checked: GPUDirect RDMA, because DMA-BUF is not possible",
    ):
        assert phrase in run.words
    assert "Checked" not in run.words
