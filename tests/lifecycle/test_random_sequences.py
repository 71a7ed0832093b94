"""A seeded sequence of changes, killed runs, dropped variables, full disks and jobs.

GPUNODE_TEST_STEPS and GPUNODE_TEST_SEED choose a longer or another sequence.
"""

import os
import random
import re

from hosts import disk, jobs
from hosts.base import wait_for
from hosts.playbook import killed_at

CHOICES = {
    "partitions": [[{"name": "gpu"}, {"name": "long"}], [{"name": "long"}], [{"name": "gpu"}]],
    "shards": [2, 4],
    "max_time": ["1d", "3d"],
    "config": [
        *({"MaxJobCount": count} for count in (5001, 5002)),
        *({"Features": "fast"}, {"KillWait": 61}, {"CoresPerSocket": 6}),
        *({"TaskProlog": "/bin/false"}, {"TaskPlugin": "task/nonsense"}),
    ],
}
REQUESTS = ["--gpus=1", "--gpus=2", "--gres=shard:1", "--gpus=1 -p long", "--gpus=1 -C fast", "--gpus=1 -t 2-0", "-c 7"]
# With the values in CHOICES, TaskProlog makes every job fail, and TaskPlugin keeps slurmd from starting.
BROKEN = ("TaskProlog", "TaskPlugin")
STUCK = re.compile(r"BadConstraints|InvalidAccount|Partition(Config|TimeLimit|NodeLimit)")


class Lab:
    def __init__(self, host, site, seed):
        self.host, self.site, self.random = host, site, random.Random(seed)
        self.variables, self.states, self.full = {}, {}, False

    def queue(self):
        rows = self.host.run("squeue --noheader --all --format='%i %T %r'").stdout.splitlines()
        return {job: (state, reason) for job, state, reason in (row.split(maxsplit=2) for row in rows)}

    def submit(self):
        options = self.random.choice(REQUESTS)
        done = self.host.run(f"sbatch --parsable {options} --wrap 'sleep 9999'", user="alice", check=False)
        if done.returncode == 0:
            self.states[done.stdout.strip()] = "PENDING"
        return options

    def cancel(self, ids):
        self.host.run(f"scancel {' '.join(ids)}", check=False)
        self.states = {job: state for job, state in self.states.items() if job not in ids}

    def end_jobs(self):
        ids = self.random.sample(sorted(self.states), min(len(self.states), 2))
        self.cancel(ids)
        return ids

    def toggle_disk(self):
        self.full = not self.full
        (disk.fill if self.full else disk.free)(self.host)
        return self.full

    def vary(self):
        name = self.random.choice(sorted(CHOICES))
        return self.variables | {name: self.random.choice(CHOICES[name])}

    def apply(self, variables):
        run = self.site(**variables)
        named = [job for ids in re.findall(r"\bjobs? (\d+(?:, \d+)*)", run.words) for job in ids.split(", ")]
        if not run.ok and "force=true to lose them" in run.words and self.random.random() < 0.4:
            run = self.site(**variables, force=True)
            self.cancel(named)
        if run.ok:
            assert not self.full, run.output
            self.check_live(variables)
        if run.ok and not any(key in variables.get("config", {}) for key in BROKEN):
            self.variables = variables
        return variables, "passed" if run.ok else run.words.rpartition("msg:")[2][:200]

    def change(self):
        return self.apply(self.vary())

    def drop(self):
        dropped = self.random.choice(sorted(CHOICES))
        return self.apply({name: value for name, value in self.variables.items() if name != dropped})

    def kill(self):
        """The next run follows at once, with the new variables or the old."""
        variables, number = self.vary(), self.random.randrange(3)
        killed = killed_at(self.site, number, may_fail=True, **variables)
        return number, killed, variables, self.apply(self.random.choice([variables, self.variables]))

    def check_live(self, variables):
        config, names = variables.get("config", {}), variables.get("partitions", [{"name": "gpu"}])
        for key, default in {"MaxJobCount": 10000, "KillWait": 60}.items():
            assert jobs.setting(self.host, key) == str(config.get(key, default))
        called = re.findall(r"^run (\S+)", self.host.run(f"cat {jobs.setting(self.host, 'TaskProlog')}").stdout, re.M)
        assert called[1:] == ([config["TaskProlog"]] if "TaskProlog" in config else [])
        limit = {"1d": "1-00:00:00", "3d": "3-00:00:00"}.get(variables.get("max_time"), "infinite")
        shards = f",shard:{2 * variables['shards']}" if "shards" in variables else ""
        node = f"{limit} gpu:h100:2{shards} {config.get('Features', '(null)')} {config.get('CoresPerSocket', 8)}"
        shown = self.host.run("sinfo --noheader --format='%R %l %G %f %c'").stdout
        assert re.sub(r"(?<=shard):h100", "", shown).splitlines() == [f"{each['name']} {node}" for each in names]
        assert "gpunode" not in self.host.run("scontrol show reservation").stdout

    def check_jobs(self):
        now = self.queue()
        for job, before in self.states.items():
            state, reason = now.get(job, ("gone", ""))
            assert state == "RUNNING" or (before, state) == ("PENDING", "PENDING"), f"job {job} is {state}"
            assert not STUCK.match(reason), f"job {job} waits for {reason}"
            self.states[job] = state


def test_no_job_is_lost_and_the_settings_of_each_passing_run_take_effect(host, site):
    disk.mount_small(host)
    site().passed()
    lab = Lab(host, site, int(os.environ.get("GPUNODE_TEST_SEED", "1")))
    steps = {lab.submit: 6, lab.end_jobs: 2, lab.toggle_disk: 1, lab.change: 4, lab.drop: 2, lab.kill: 2}
    for number in range(int(os.environ.get("GPUNODE_TEST_STEPS", "16"))):
        weights = [weight * (5 if step == lab.toggle_disk and lab.full else 1) for step, weight in steps.items()]
        (step,) = lab.random.choices(list(steps), weights)
        print(number, step.__name__, step(), flush=True)
        wait_for(lambda: all(state != "COMPLETING" for state, _reason in lab.queue().values()), 90, "jobs to end")
        lab.check_jobs()
