"""What happens to the jobs when the server stops without shutting down."""

from hosts import jobs
from hosts.base import wait_for


def test_after_a_power_cut_batch_jobs_run_again_and_no_dead_job_keeps_a_gpu(alice, guest):
    script = f"echo $SLURM_ARRAY_TASK_ID >>starts; [ $SLURM_ARRAY_TASK_ID = 1 ] || {{ {jobs.WAIT}; }}"
    assert alice(f"rm -f starts; sbatch --array=1-2 --gpus=1 --wrap '{script}'").rc == 0
    once = jobs.submit(guest, "--gpus=1")
    assert alice("salloc --gpus=1 --no-shell").rc == 0
    jobs.settle(guest, "RUNNING", "RUNNING", "RUNNING")
    wait_for(lambda: sorted(alice("cat starts").stdout.split()) == ["1", "2"], 90, "both elements to have started")
    waiting = jobs.submit(guest, "--gpus=8 --job-name=the-last-one")
    saved = "grep -q the-last-one /var/lib/slurm/slurmctld/job_state"
    wait_for(lambda: guest.run(saved, check=False).returncode == 0, 90, "slurmctld to save the queue")
    guest.reboot(crash=True)
    wait_for(lambda: alice("squeue -h -t running -o %i").stdout.split() == waiting, 300, "the waiting job to start")
    assert alice(f"squeue -h -t all -o %T -j {once[0]}").stdout == "CANCELLED\n"
    guest.run("install -m 666 /dev/null /tmp/ended; touch /tmp/release")
    wait_for(lambda: not jobs.queue(guest), 400, "the requeued job to end")
    guest.run("rm /tmp/release")
    assert sorted(alice("cat starts").stdout.split()) == ["1", "2", "2"]
