"""The commands job, log and shell, called through main() against the stand-in for Slurm."""

import json
import os
import pwd
import time

import pytest
from fake_slurm import job_row, node_record
from monitored import node, sample

from plugins.module_utils.app.explain import logs
from plugins.module_utils.app.monitor import ended
from plugins.module_utils.app.monitor.allocations import Allocation
from plugins.module_utils.app.monitor.node import Node
from plugins.module_utils.slurm import details, paths
from plugins.module_utils.slurm.details import Details
from plugins.module_utils.system import kernel
from plugins.module_utils.system.process import Outcome

NOW, ME = int(time.time()), pwd.getpwuid(os.getuid()).pw_name
DOWN = Outcome(1, "", "Unable to contact slurm controller")
# PyTorch's message, and the end of torchrun's report of it.
TORCH = (
    "[rank1]: torch.OutOfMemoryError: CUDA out of memory. Tried to allocate 2.00 GiB.\n"
    "torch.distributed.elastic.multiprocessing.errors.ChildFailedError: \n  exitcode  : 1 (pid: 71)\n"
)


@pytest.fixture
def told(gpunode):
    return lambda label: json.loads(gpunode("job", str(label), "--json"))


@pytest.fixture
def finished(slurm, tmp_path, monkeypatch):
    """Make job 7 end with this log."""
    monkeypatch.setattr(kernel, "boot_time", lambda: 0)

    def finish(log="", **fields):
        (tmp_path / "slurm-7.out").write_text(log)
        own = {"State": "FAILED", "exit_code": "1:0", "StartTime": str(NOW - 3600), "EndTime": str(NOW)}
        own |= {"UserName": ME, "WorkDir": str(tmp_path), "StdOut": "slurm-%j.out", "TimeLimit": "1:00:00"}
        slurm.job_rows = [job_row(7, **own | {"tres-alloc": "cpu=8,mem=64G,gres/gpu=1"} | fields)]

    return finish


def asking(number, gpus=1, cpus=8, gib=100, state="PENDING", waited=0, **fields):
    own = {"State": state, "Reason": "Resources", "NumCPUs": str(cpus), "EligibleTime": str(NOW - waited)}
    own |= {"tres-alloc": f"cpu={cpus},mem={gib}G", "tres-per-job": f"gres:gpu:{gpus}" * bool(gpus)}
    return job_row(number, **own | {"StartTime": "N/A" if state == "PENDING" else str(NOW)} | fields)


def fill(slurm, gpus=1, cpus=8, gib=100, **fields):
    """Let job 3 run."""
    slurm.job_rows = [asking(3, gpus, cpus, gib, "RUNNING", **fields)]
    slurm.node_records = [node_record(state="MIXED", held=f"gpu:h100:{gpus}(IDX:0)", cpus=cpus, memory=gib << 10)]


@pytest.mark.parametrize(
    ("log", "fields", "cause", "words"),
    [
        (TORCH, {}, "gpu_memory", "smaller batch"),
        (TORCH + "ValueError: bad shape\n", {}, "exception", "bad shape"),
        (TORCH, {"State": "COMPLETED", "exit_code": "0"}, "completed", "may have failed"),
        (TORCH + "step\n" * 50, {"State": "COMPLETED", "exit_code": "0"}, "completed", "The job completed."),
        ("x: 3: module: not found\n", {}, "unknown", "exit code 1. The cause is unknown"),
        ("x: 3: pyton: not found\n", {"exit_code": "32512"}, "missing_program", "pyton"),
        ("RuntimeError: CUDA error: uncorrectable ECC error encountered", {}, "gpu_fault", "Tell the admin"),
        ("RuntimeError: No CUDA GPUs are available", {"tres-alloc": "cpu=1"}, "no_gpu", "--gpus=1"),
        ("RuntimeError: No CUDA GPUs are available", {}, "exception", "No CUDA GPUs"),
        ("", {"State": "OUT_OF_MEMORY", "exit_code": "0:125"}, "memory", "64 GiB. Ask for more, such as --mem=128G"),
        ("slurmstepd: error: Detected 1 oom_kill event in StepId=7.0", {}, "memory", "main memory"),
        ("", {"State": "OUT_OF_MEMORY", "tres-alloc": "mem=8T"}, "memory", "No node has more"),
        ("", {"State": "TIMEOUT"}, "time_limit", "--time=02:00:00"),
        ("", {"State": "CANCELLED", "admin_comment": paths.REBOOT_MARK}, "reboot", "lost power"),
        ("", {"State": "CANCELLED", "admin_comment": paths.REBOOT_MARK, "RestartCnt": "1"}, "cancelled", "restarted"),
        ("", {"State": "CANCELLED", "admin_comment": "gpunode: Job 7 is cancelled, because x."}, "idle", "because x"),
        ("", {"exit_code": "4021", "StdOut": "logs/%j.out"}, "output_file", "logs does not exist"),
        ("", {"exit_code": "9"}, "signal", "SIGKILL"),
        ("", {"exit_code": "139:0"}, "crash", "SIGSEGV"),
    ],
)
def test_the_cause_of_an_end(finished, told, log, fields, cause, words):
    finished(log, **fields)
    found = told(7)
    assert (found["state"], found["cause"]) == (fields.get("State", "FAILED"), cause)
    assert words in found["explanation"]


def test_a_job_that_a_shutdown_has_stopped(finished, told, monkeypatch):
    finished(exit_code="0:15")
    monkeypatch.setattr(kernel, "boot_time", lambda: NOW + 200)
    assert told(7)["cause"] == "reboot"


def test_the_log_of_a_later_job_is_not_taken_for_evidence(finished, told):
    finished(TORCH, StartTime=str(NOW - 9000), EndTime=str(NOW - 8000))
    assert (told(7)["cause"], told(7)["log_lines"]) == ("unknown", [])


def test_a_log_stays_text_and_only_its_end_is_read(finished, gpunode, tmp_path):
    finished()
    with open(tmp_path / "slurm-7.out", "wb") as log:
        log.seek(10 << 30)
        log.write(b"\n10%\r\x1b[31m99%\x1b[0m\r\n\xff\x1b]0;title\x07\n")
    assert gpunode("job", "7").splitlines()[-2:] == ["  99%", "  \ufffd?]0;title?"]


def test_a_pipe_is_not_read(finished, gpunode, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    finished(StdOut="pipe")
    assert "not a regular" in " ".join(gpunode("job", "7").split())
    assert "not a regular file" in gpunode("log", "7", status=1)


@pytest.mark.skipif(os.geteuid(), reason="needs root")
def test_root_reads_a_log_with_its_owners_rights(finished, gpunode, tmp_path):
    finished("secret", UserName="nobody")
    (tmp_path / "slurm-7.out").chmod(0o600)
    assert "secret" not in gpunode("job", "7") + gpunode("log", "7", status=1)
    assert os.geteuid() == 0


@pytest.mark.parametrize(("seconds", "advises"), [(1, False), (3600, True)])
def test_advice_needs_a_whole_run_of_some_length(slurm, gpunode, seconds, advises):
    slurm.first_settings["accountingstoragetype"] = paths.ACCOUNTING_STORAGE
    row = {"JobIDRaw": "7", "JobID": "7", "User": "ann", "State": "COMPLETED", "NodeList": "dgx", "ExitCode": "0:0"}
    row |= {"Start": str(NOW - seconds), "End": str(NOW), "AllocTRES": "cpu=8,mem=64G", "TotalCPU": "02:00:00"}
    slurm.sacct_rows = [row, {"JobIDRaw": "7.batch", "MaxRSS": "3145728K"}]
    shown = gpunode("job", "7")
    assert "Main memory: at most 3.0 of 64 GiB." in shown
    assert ("With --mem=7G" in shown, "CPUs: 25% of 8" in shown) == (advises, advises)


def test_the_accounting_tells_who_cancelled_a_job_and_why_it_was_requeued(slurm, told):
    slurm.first_settings["accountingstoragetype"] = paths.ACCOUNTING_STORAGE
    row = {"JobIDRaw": "7", "JobID": "7", "User": "ann", "NodeList": "dgx", "ExitCode": "0:0"}
    slurm.sacct_rows = [
        row | {"State": "PREEMPTED", "Submit": "10", "Start": "11", "End": "12"},
        row | {"State": "CANCELLED by 0", "Submit": "12", "Start": "13", "End": "14"},
    ]
    assert told(7)["explanation"] == (
        "The job was cancelled by root (an admin). "
        "It has gone back into the queue once, last because it was preempted by another job."
    )


def record(slurm, before=None, now=None):
    now = now or sample(node(1), {})
    ended.Recorder(400).step(Node(slurm), before, now, [])
    return now["problems"]


def test_a_users_job_is_recorded_under_any_name_and_the_collections_own_jobs_are_not(slurm):
    jobs = [("root", "offline", 9000), ("nobody", "proof", 5), ("ann", "offline", 5), ("ann", "proof", 9000)]
    slurm.job_rows = [
        job_row(number, UserName=user, Name=f"gpunode-{name}", State="FAILED", StartTime="1", EndTime=str(end))
        for number, (user, name, end) in enumerate(jobs, 1)
    ]
    assert record(slurm) == []
    assert [number for number in range(1, 5) if ended.with_id(number)] == [3, 4]


def test_a_recorded_job_is_explained_without_slurm(finished, slurm, told, gpunode, tmp_path):
    finished(TORCH)
    before = told(7)
    assert record(slurm) == record(slurm) == []
    with ended.path_of(7).open("a") as stream:
        stream.write('\n{"format": 1, "id": 7, "lab')
    slurm.job_rows = []
    assert [job["id"] for job in json.loads(gpunode("job", "--json"))["jobs"]] == [7]
    slurm.failing = {"squeue": DOWN}
    assert (told(7), gpunode("log", "7")) == (before, TORCH)
    assert before["log"] == str(tmp_path / "slurm-7.out")
    assert "slurmctld does not answer" in gpunode("job", "8", status=1)


def test_a_line_of_the_first_format_is_read(slurm, told):
    ended.folder().mkdir()
    ended.path_of(1007).write_text(
        '\n{"format": 1, "id": 1007, "label": "998_9", "user": "ann", "name": "x", "partition": "gpu", '
        '"state": "TIMEOUT", "nodes": "dgx", "submitted": 1, "start": 2, "end": 602, "minutes": 10, "exit_code": 0, '
        '"signal": 15, "cpus": 2, "memory_mib": 4000, "gpus": 1, "work_dir": "/w", "note": "", "restarts": 0, '
        '"output": "/w/out", "errors": "/w/out", "peak_mib": 0}'
    )
    assert [told(1007)[key] for key in ("label", "cause", "log")] == ["998_9", "time_limit", "/w/out"]


def test_an_id_that_is_used_again_does_not_mix_two_jobs(finished, told):
    ended.append([Details(6 + at, f"7_{at}", "ann", "old", "gpu", "FAILED", "dgx", 1, 2, 3) for at in (1, 2)], False)
    finished(State="COMPLETED", exit_code="0:0")
    assert [told(7)[key] for key in ("user", "state", "elements")] == [ME, "COMPLETED", None]


def test_private_jobs_are_recorded_for_root_alone_and_a_full_disk_is_reported(finished, slurm):
    finished()
    slurm.files["/etc/slurm/slurm.conf"] += "PrivateData=jobs\n"
    assert (record(slurm), ended.folder().stat().st_mode & 0o777) == ([], 0o700)
    ended.path_of(7).unlink()
    ended.path_of(7).symlink_to("/dev/full")
    assert "No space left" in record(slurm)[0]


def test_old_records_are_deleted_but_not_when_the_clock_jumps(slurm):
    ended.append([Details(1000 * at, str(1000 * at), "ann", "", "", "FAILED") for at in (1, 2, 3)], False)
    for at, days in ((1, 900), (2, 600), (3, 0)):
        os.utime(ended.path_of(1000 * at), (0, NOW - days * ended.DAY))
    ended.prune(400)
    assert len(os.listdir(ended.folder())) == 3
    ended.prune(200)
    assert sorted(os.listdir(ended.folder())) == ["2.jsonl", "3.jsonl"]


def test_a_fault_is_noted_on_the_job_that_has_just_died_of_it(finished, slurm):
    finished(JobArrayID="7_3")
    before, now = sample(node(2), {slurm.job(7): Allocation([1], {})}), sample(node(2), {})
    now["gpus"][1]["faults"] = ["Xid 79"]
    record(slurm, before, now)
    note = "gpunode: A fault appeared on GPU 1 during the job: Xid 79."
    assert slurm.requests == [f"scontrol update JobId=7_3 AdminComment={note}"]


@pytest.mark.parametrize(
    ("pattern", "label", "path"),
    [
        ("/w/slurm-12.out", "9_3", "/w/slurm-9_3.out"),
        ("%x/%u-%4a-%j-%N%%j%q", "9_3", "/w/%j/ann-0003-12-dgx%j%q"),
        ("/a\\%j", "12", "/a%j"),
    ],
)
def test_the_name_of_a_log(pattern, label, path):
    assert details.file_name(pattern, Details(12, label, "ann", "%j", "", "", work_dir="/w"), "dgx") == path


def test_an_array_and_its_elements(finished, slurm, told, gpunode):
    finished(TORCH, JobArrayID="5_1")
    slurm.job_rows += [asking(5, JobArrayID="5_[2-40%1]", Reason="JobArrayTaskLimit", UserName=ME)]
    whole = told(5)
    assert (whole["state"], whole["elements"]) == ("PENDING", {"failed": 1, "waiting": 39})
    for phrase in ("1 of 40 done", "first element that failed is 5_1", "GPU memory", "JobId=5 ArrayTaskThrottle"):
        assert phrase in whole["explanation"]
    assert [told(label)["cause"] for label in ("5_1", 7, "5_40")] == ["gpu_memory", "gpu_memory", "array_limit"]
    assert told("5_[2-40%1]") == whole
    assert "There is no job 5_41" in gpunode("job", "5_41", status=1)
    assert "such as 5_1" in gpunode("log", "5", status=1)
    assert "1 of 40 done" in gpunode("job")


@pytest.mark.parametrize("given", ["", "x", "0", "7;ls", "7_", "9" * 30, "\udcff"])
def test_a_wrong_id_is_refused(gpunode, given):
    assert "give a number such as 12" in gpunode("job", given, status=1)


@pytest.mark.parametrize(
    ("held", "asked", "cause", "options"),
    [
        ({"gib": 1943}, {}, "memory", ["--mem=40G"]),
        ({"cpus": 220}, {}, "cpu", ["--cpus-per-task=4"]),
        ({"gpus": 3}, {"gpus": 2}, "gpus", ["--gpus=1"]),
        ({"gpus": 3}, {"gpus": 2, "tres-per-job": "gres/gpu:h100:2"}, "gpus", ["--gpus=h100:1"]),
        ({"gpus": 4}, {}, "gpus", []),
        ({"gib": 1983}, {}, "memory", []),
        ({}, {"OverSubscribe": "NO"}, "exclusive", []),
    ],
)
def test_the_job_in_the_way_and_the_request_that_would_start(slurm, told, held, asked, cause, options):
    fill(slurm, **held)
    slurm.job_rows.append(asking(8, **asked))
    assert [told(8)[key] for key in ("cause", "blocked_by", "suggestion")] == [cause, [3], options]


def test_the_sentences_for_a_job_that_lacks_memory(slurm, told):
    fill(slurm, gib=1943, TimeLeft="UNLIMITED")
    slurm.job_rows.append(asking(8))
    assert told(8)["explanation"] == (
        "A GPU is free, but job 3 holds the memory. The job needs 100 GiB, and 41 are free. "
        "With --mem=40G this job would start now. It is first in the queue. "
        "Its start cannot be predicted from the time limits of the other jobs."
    )


def test_a_gpu_with_shards_in_use_is_not_free(slurm, told):
    gres, held = "gpu:h100:2(S:0),shard:h100:8(S:0)", "gpu:h100:1(IDX:0),shard:h100:3(0/4,3/4)"
    slurm.node_records = [node_record(state="MIXED", gres=gres, held=held)]
    slurm.job_rows = [asking(8), asking(9, **{"tres-per-job": "gres/shard:2"})]
    assert "needs 1 GPU, and none is free" in told(8)["explanation"]
    assert "needs 2 shards, and 1 is free" in told(9)["explanation"]


def test_the_closest_node_of_a_cluster_is_described(slurm, told):
    fill(slurm, gpus=4)
    slurm.node_records += [node_record("b", "MIXED", held="gpu:h100:3"), node_record("c", "IDLE+DRAIN", "fans")]
    slurm.job_rows += [asking(8, gpus=2), asking(9, ReqNodes="c"), asking(10, gpus=2, NumNodes="2")]
    assert ("1 is free on b" in told(8)["explanation"], told(8)["suggestion"]) == (True, ["--gpus=1"])
    assert "The node c takes no jobs (idle+drain: fans)" in told(9)["explanation"]
    assert (told(10)["blocked_by"], told(10)["suggestion"]) == ([3], [])


def test_the_place_and_the_start_follow_from_the_jobs_ahead(slurm, told):
    slurm.files["/etc/slurm/slurm.conf"] += "PriorityWeightFairshare=100\n"
    fill(slurm, gpus=4)
    slurm.job_rows += [
        asking(5, gpus=4, JobArrayID="5_[1-2]", TimeLimit="30:00"),
        asking(6, gpus=4, Reason="JobHeldUser", PriorityLong="0"),
        asking(8),
        asking(9, gpus=4, UserName="bob", PriorityLong="2", TimeLimit="1:00:00"),
    ]
    found = told(8)
    place = "number 4 in the queue, behind 1 job whose owner has recently used less and 2 jobs submitted earlier."
    assert place in found["explanation"]
    assert abs(time.mktime(time.strptime(found["expected_start"], "%Y-%m-%d %X")) - time.time() - 3 * 3600) < 60


@pytest.mark.parametrize(("start", "options"), [("N/A", []), (str(NOW + 7200), ["--time=01:"])])
def test_gpus_that_are_kept_for_another_job_are_offered_only_until_its_start(slurm, told, start, options):
    fill(slurm)
    slurm.job_rows += [asking(5, gpus=4, waited=5 * 3600, StartTime=start), asking(8, Reason="Priority")]
    found = told(8)
    assert (found["cause"], found["blocked_by"], [each[:10] for each in found["suggestion"]]) == ("kept", [5], options)


def test_a_log_is_followed_from_the_wait_to_the_end(finished, slurm, gpunode, monkeypatch, tmp_path):
    finished(State="PENDING", NodeList="")
    assert "has not started" in gpunode("log", "7", status=1)
    steps = iter([("", "RUNNING")] * 4 + [("one\n", "RUNNING")] * 5 + [("one\ntwo\n", "COMPLETED")] * 4)
    monkeypatch.setattr(time, "sleep", lambda _seconds: (step := next(steps)) and finished(step[0], State=step[1]))
    assert gpunode("log", "--follow", "7") == "one\ntwo\n"


def test_the_errors_have_their_own_file(finished, gpunode, told, tmp_path):
    finished("out\n", StdErr="%j.err")
    (tmp_path / "7.err").write_text(TORCH)
    assert (gpunode("log", "7"), gpunode("log", "7", "--errors"), told(7)["cause"]) == ("out\n", TORCH, "gpu_memory")
    finished(BatchFlag="0")
    assert "interactive" in gpunode("log", "7", status=1)
    assert logs.paths_of(Details(7, "7", ME, "", "", "", work_dir=str(tmp_path))) == [str(tmp_path / "slurm-7.out")]


def test_a_shell_opens_only_in_the_callers_running_job(finished, slurm, gpunode, monkeypatch):
    started = []
    slurm.programs["srun"] = "srun"
    monkeypatch.setattr(os, "execve", lambda _program, words, environment: started.extend([words, environment]))
    monkeypatch.setenv("SLURM_GPUS", "4")
    finished()
    assert "is not running" in gpunode("shell", "7", status=1)
    finished(State="RUNNING", UserName="bob")
    assert "belongs to bob" in gpunode("shell", "7", status=1)
    finished(State="RUNNING")
    assert "Choose from: dgx" in gpunode("shell", "--node=other", "7", status=1)
    gpunode("shell", "7", "nvidia-smi", "-L")
    words, environment = started
    assert (words[1:3], words[-3:]) == (["--jobid=7", "--overlap"], ["--", "nvidia-smi", "-L"])
    assert "SLURM_GPUS" not in environment
