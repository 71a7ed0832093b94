"""The usage report, and locking a user, on a host with accounting, a whole GPU and MIG devices.

The tests depend on their order.
"""

import pytest
from hosts import jobs, standin
from hosts.base import wait_for
from hosts.monitor import await_placeholders, gpunode
from hosts.playbook import play

SETTINGS = {
    "slurm_single_node_config": jobs.WIDE,
    "slurm_single_node_accounting": True,
    "slurm_single_node_mig_layout": {0: ["3g.40gb", "2g.20gb", "1g.10gb"]},
}


def by_user(found, key):
    return {each["user"]: each[key] for each in found["users"]}


def test_the_report_agrees_with_the_runs_that_slurm_has_recorded(host):
    standin.allow_mig(host)
    play(host, **SETTINGS, lab_users=["ann"]).passed()
    host.run("gpunode gpu offline 1")
    await_placeholders(host, 1)
    (first,) = jobs.submit(host, "--gpus=3 --mem=100 --requeue", user="ann")
    jobs.settle(host, "RUNNING", "RUNNING")
    jobs.submit(host, "--gres=gpu:2g.20gb:1 --mem=100")
    wait_for(lambda: gpunode(host, "usage", "root")["full_hours"] > 3 / 3600, 90, "three seconds of a full host")
    host.run(f"scontrol requeue {first}")
    jobs.settle(host, "RUNNING", "PENDING", "RUNNING")
    host.run(f"gpunode gpu online 1; scontrol update JobId={first} StartTime=now")
    wait_for(lambda: by_user(gpunode(host, "usage", "root"), "started_jobs").get("ann") == 2, 90, "the second run")
    jobs.release(host)
    listed = "sacct --allusers --duplicates -nPX --starttime=2020-01-01 --format=User,ElapsedRaw,End"
    rows = wait_for(lambda: "Unknown" not in (text := host.run(listed).stdout) and text, 90, "all runs to end")
    before, after = (int(row.split("|")[1]) for row in rows.split() if row.startswith("ann|"))
    (alice,) = (int(row.split("|")[1]) for row in rows.split() if row.startswith("alice|"))

    found = gpunode(host, "usage", "root")
    # The first run had the three MIG devices. The second had the whole GPU and the two devices that were left.
    seconds = {"ann": before * 6 / 7 + after * 11 / 7, "alice": alice * 2 / 7}
    # Slurm rounds a job's end down, so a sample in its last second can add a little.
    hours = {user: max(seconds[user] / 3600, by_user(found, "measured_gpu_hours")[user]) for user in seconds}
    assert by_user(found, "held_gpu_hours") == pytest.approx(hours, abs=0.0001)
    assert (by_user(found, "longest_wait_seconds")["alice"] >= 2, found["notes"]) == (True, [])


def test_a_user_gets_only_their_own_waiting_times_unless_they_are_an_operator(host):
    found = gpunode(host, "usage")
    assert (found["full_hours"], by_user(found, "started_jobs").get("ann")) == (None, None)
    assert (by_user(found, "started_jobs")["alice"], "PrivateData" in found["notes"][0]) == (1, True)
    host.run("sacctmgr --immediate modify user alice set AdminLevel=Operator")
    assert by_user(gpunode(host, "usage"), "started_jobs") == {"ann": 2, "alice": 1}


def test_no_job_of_a_locked_user_starts_until_the_user_is_back(host):
    (running,) = jobs.submit(host, "--gpus=4 --mem=100", user="ann")
    jobs.settle(host, "RUNNING")
    submit = "sbatch --parsable --mem=100 --wrap 'echo $SLURM_JOB_ID >>ran'"
    host.run(f"{submit} --gpus=1 --array=1-3%2; {submit} --hold", user="ann")
    lock = [{"name": "ann", "state": "absent"}]
    run = play(host, "--tags", "users", **SETTINGS, lab_users=lock).passed()
    run.said("Hold the waiting jobs of ann", f"ann is locked, and has jobs (still running: {running}; held:")
    # A login or a job that is still running can submit more.
    host.run(f"{submit} --no-requeue", user="ann")
    assert host.run("srun --mem=100 touch ran", user="ann", check=False).returncode
    host.run(f"scancel {running}")
    wait_for(lambda: set(jobs.queue(host, "%T:%Q")) == {"PENDING:0"}, 90, "all jobs to be held")
    host.run("srun --gpus=4 --mem=100 true; test ! -e ~ann/ran")

    play(host, "--tags", "users", **SETTINGS, lab_users=["ann"]).passed().said("Release the waiting jobs of ann")
    wait_for(lambda: jobs.queue(host, "%r") == ["JobHeldUser"], 90, "the jobs to run, except the one that ann held")
    assert len(host.run("cat ~ann/ran").stdout.split()) == 4


def test_without_slurmdbd_the_report_says_so(host):
    host.run("pkill -x slurmdbd; while pgrep -x slurmdbd; do sleep 0.2; done")
    found = gpunode(host, "usage", "root")
    assert (found["full_hours"], found["notes"][0].partition(".")[0]) == (None, "slurmdbd does not answer")
