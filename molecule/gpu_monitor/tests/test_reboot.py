"""What the role restores when the host boots."""

from hosts import jobs, standin
from hosts.base import wait_for
from hosts.monitor import status_when


def test_the_sampler_starts_at_boot_and_an_offline_gpu_stays_offline(guest):
    standin.show(guest, 2)
    guest.run("gpunode gpu offline 1 --reason fan")
    guest.reboot()
    status_when(guest, lambda gpus: gpus[0]["utilization"] == 0 and gpus[1]["offline"] == "fan", "a new sample")
    wait_for(lambda: jobs.queue(guest, "%j:%T") == ["gpunode-offline:RUNNING"], 300, "the placeholder")
    jobs.submit(guest, "--gpus=1", 2)
    jobs.settle(guest, "RUNNING", "RUNNING", "PENDING")
    status_when(guest, lambda gpus: gpus[0]["jobs"] and not gpus[1]["jobs"], "a job on the other GPU")
