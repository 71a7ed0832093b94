"""A seeded sequence of what users, hardware and daemons do, with a change of settings now and then.

GPUNODE_TEST_STEPS and GPUNODE_TEST_SEED choose a longer or another sequence.
"""

import os
import random
import re
import time

from hosts import Sandbox, standin
from hosts.base import wait_for
from hosts.monitor import gpunode, start_stray
from hosts.playbook import play
from hosts.servers import FOUR_GPUS
from hosts.standin import activity

SETTINGS = {
    "slurm_single_node_config": FOUR_GPUS.config,
    "slurm_single_node_preemptible_queue": True,
    "gpu_monitor_interval": 1,
}
# A job reports itself if Slurm started it after one of its GPUs had become unusable.
SCRIPT = """#!/bin/sh
label=${SLURM_ARRAY_JOB_ID:-$SLURM_JOB_ID}${SLURM_ARRAY_TASK_ID:+_$SLURM_ARRAY_TASK_ID}
began=$(SLURM_TIME_FORMAT=%s squeue -h -j "$label" -o %S)
for gpu in $(echo "$CUDA_VISIBLE_DEVICES" | tr , ' '); do
  since=$(stat -c %Y "/tmp/unusable/$gpu") && [ "$began" -gt "$since" ] && echo "$label on $gpu" >>/tmp/wrong
done
echo "$label:${SLURM_RESTART_COUNT:-0}" >>/tmp/started
exec sleep 99999
"""
REQUESTS = ["", "", "--no-requeue", "--gpus=2", "--array=1-3", "-p preemptible", "-p preemptible --array=1-2"]
STALLED = {
    "slurmctld": "/run/slurmctld/slurmctld.pid",
    "slurmd": "/run/slurmd.pid",
    "sampler": "/run/gpunode-monitor/sampler.pid",
}


class Day:
    def __init__(self, host, seed):
        self.host, self.random, self.stray = host, random.Random(seed), start_stray(host)
        self.jobs = {}  # whether each job may be preempted, by its label
        self.ours = set()  # the ids of all jobs and arrays that users have submitted
        self.faults = {}  # what is wrong with each GPU
        self.excused = set()  # the runs that the test itself has requeued
        self.suspended = set()

    def queue(self):
        """The state, the number of restarts and the user of each job, by its label."""
        layout = "JobArrayID:|,State:|,RestartCnt:|,UserName:"
        rows = self.host.run(f"squeue --noheader --all --array --Format='{layout}'").stdout.split()
        return {label: rest for label, *rest in (row.split("|") for row in rows)}

    def pick(self, *states):
        listed = sorted(
            label for label, (state, *_rest) in self.queue().items() if state in states and label in self.jobs
        )
        return self.random.choice(listed) if listed else None

    def submit(self):
        options = self.random.choice(REQUESTS)
        job = self.host.run(f"sbatch --parsable -o /dev/null --gpus=1 {options} /tmp/job", user="alice").stdout.strip()
        labels = [f"{job}_{at}" for at in range(1, int(options[-1]) + 1)] if "array" in options else [job]
        self.jobs.update(dict.fromkeys(labels, "preemptible" in options))
        self.ours.add(job)
        return job, options

    def end_job(self):
        label = self.pick("RUNNING", "SUSPENDED")
        if label:
            self.host.run(f"scancel {label}", user="alice")
            del self.jobs[label]
        return label

    def cancel_all_running(self):
        self.host.run("scancel --state=RUNNING")
        listed = self.queue()
        ended = [label for label in self.jobs if listed.get(label, ["COMPLETING"])[0] == "COMPLETING"]
        self.host.run(f"scancel {' '.join(ended)}", check=False)
        self.jobs = {label: each for label, each in self.jobs.items() if label not in ended}
        return ended

    def requeue(self):
        label = self.pick("RUNNING")
        run = label and f"{label}:{self.queue()[label][1]}"
        if label and not self.host.run(f"scontrol requeue {label}", check=False).returncode:
            self.excused.add(run)
            self.host.run(f"scontrol update JobId={label} StartTime=now+5", check=False)
        return label

    def suspend_or_resume(self):
        label = self.pick("SUSPENDED")
        verb, label = ("resume", label) if label else ("suspend", self.pick("RUNNING"))
        (self.suspended.add if verb == "suspend" else self.suspended.discard)(label)
        return verb, label, label and self.host.run(f"scontrol {verb} {label}", check=False).returncode

    def show_gpus(self):
        looks = {"stray": activity(90, [(self.stray, 70000)]), "ecc": activity(ecc=2)}
        shown = {gpu: looks[fault] for gpu, fault in self.faults.items() if fault in looks}
        standin.show(self.host, 4, shown, gone=[gpu for gpu, fault in self.faults.items() if fault == "gone"])

    def break_or_repair_gpu(self, kinds=("stray", "stray", "ecc", "gone", "admin")):
        gpu = self.random.randrange(4)
        if gpu in self.faults and self.faults[gpu] in kinds:
            self.host.run(f"rm /tmp/unusable/{gpu}")
            fault = self.faults.pop(gpu)
            self.host.run(f"gpunode gpu online {gpu}") if fault == "admin" else self.show_gpus()
        elif gpu not in self.faults and len(self.faults) < 3:
            self.faults[gpu] = self.random.choice(kinds)
            self.host.run(f"gpunode gpu offline {gpu}") if self.faults[gpu] == "admin" else self.show_gpus()
            self.host.run(f"touch /tmp/unusable/{gpu}")
        return dict(self.faults)

    def stall(self):
        """While a daemon stands still, a GPU changes, and a job ends if slurmctld can hear of it."""
        name = self.random.choice(sorted(STALLED))
        self.host.run(f"kill -STOP $(cat {STALLED[name]})")
        try:
            done = self.break_or_repair_gpu(("stray", "ecc", "gone"))
            time.sleep(1)
            ended = name != "slurmctld" and self.end_job()
            time.sleep(self.random.choice([2, 4, 12]))
        finally:
            self.host.run(f"kill -CONT $(cat {STALLED[name]})")
        return name, done, ended

    def change_settings(self):
        limit = self.random.choice(["2d", "3d"])
        run = play(self.host, **SETTINGS, slurm_single_node_default_time=limit)
        assert run.ok or "gone" in self.faults.values(), run.output
        return limit, run.ok

    def disagreement(self):
        """Describe what has yet to settle: the status must agree with Slurm, and exactly the unusable GPUs are held."""
        shown = self.host.run("scontrol --details --oneliner show job").stdout
        gpus, holders = gpunode(self.host, "status")["gpus"], {}
        for line in shown.splitlines():
            state, is_placeholder = re.search(r"JobState=(\w+)", line), "JobName=gpunode-offline" in line
            if state and (
                state[1] == "COMPLETING" or (state[1] == "PENDING" and is_placeholder) or "Reason=Prolog" in line
            ):
                return line
            places = re.search(r"IDX:([-,\d]+)", line) if state and state[1] in ("RUNNING", "SUSPENDED") else None
            for low, high in re.findall(r"(\d+)-?(\d*)", places[1]) if places else ():
                # The stand-in's GPU with this index has the next minor.
                job = "placeholder" if is_placeholder else int(re.match(r"JobId=(\d+)", line)[1])
                holders.update({(minor + 3) % 4: job for minor in range(int(low), int(high or low) + 1)})
        for at, gpu in enumerate(gpus):
            holder, fault = holders.get(at), self.faults.get(at)
            users_job = [holder] if isinstance(holder, int) else []
            state = (
                "offline"
                if fault not in (None, "stray")
                else "allocated"
                if users_job
                else "occupied"
                if fault
                else "free"
            )
            is_held_rightly = bool(users_job) or (holder == "placeholder") == bool(fault)
            if not is_held_rightly or (gpu["state"], [job["id"] for job in gpu["jobs"]]) != (state, users_job):
                return f"GPU {at} has {holder} and the fault {fault}: {gpu}"
        return self.host.run("sinfo --list-reasons --noheader").stdout

    def check(self):
        try:
            wait_for(lambda: not self.disagreement(), 90, "Slurm and the status to settle")
        except TimeoutError:
            raise AssertionError(self.disagreement() + self.host.run("squeue; gpunode status").stdout) from None
        wrong = self.host.run("cat /tmp/wrong").stdout
        assert not wrong, wrong + self.host.run("ls --full-time /tmp/unusable; tail -n 60 /var/log/slurm/*d.log").stdout
        runs, listed = set(self.host.run("cat /tmp/started").stdout.split()) - self.excused, self.queue()
        assert set(self.jobs) <= set(listed)
        for label, restarts in (run.split(":") for run in runs):
            if self.jobs.get(label) is False:
                assert listed[label][:2] in (["RUNNING", restarts], ["SUSPENDED", restarts]), label
        log = self.host.run("cat /var/log/slurm/slurmctld.log").stdout
        assert set(re.findall(r"to reclaim resources for JobId=(\d+)", log)) <= self.ours, log[-6000:]
        # Slurm suspends a job by holding it, and the hold stays if that job is then preempted.
        for label in [label for label in self.suspended if self.jobs.get(label) and listed[label][0] == "PENDING"]:
            self.host.run(f"scontrol release {label}")
            self.suspended.remove(label)
        assert "Held" not in self.host.run("squeue --noheader --format=%r").stdout


def test_no_job_starts_on_an_unusable_gpu_or_ends_for_anothers_reason():
    with Sandbox.temporary() as host:
        FOUR_GPUS.lay_over(host)
        standin.show(host, 4)
        play(host, **SETTINGS).passed()
        host.write("/tmp/job", SCRIPT, "755")
        host.run("mkdir /tmp/unusable; for name in wrong started; do install -m 666 /dev/null /tmp/$name; done")
        day = Day(host, int(os.environ.get("GPUNODE_TEST_SEED", "1")))
        steps = {day.submit: 12, day.end_job: 10, day.break_or_repair_gpu: 12, day.requeue: 3, day.suspend_or_resume: 3}
        steps |= {day.cancel_all_running: 3, day.stall: 3, day.change_settings: 1}
        for number in range(int(os.environ.get("GPUNODE_TEST_STEPS", "40"))):
            (step,) = day.random.choices(list(steps), list(steps.values()))
            print(number, step.__name__, step(), flush=True)
            day.check()
