"""The command gpunode, its sampler and the health check, on a server with four GPUs."""

import csv
import json
import shlex

import pytest
from hosts import Sandbox, jobs, standin
from hosts.base import wait_for
from hosts.monitor import (
    await_placeholders,
    cancel_all,
    first_process,
    gpu_of,
    gpunode,
    placeholders,
    start_stray,
    status_when,
)
from hosts.playbook import play
from hosts.servers import FOUR_GPUS
from hosts.standin import activity

SETTINGS = {
    "slurm_single_node_config": FOUR_GPUS.config,
    "slurm_single_node_max_time": "2h",
    "gpu_monitor_interval": "1",
    "gpu_monitor_idle_warn_after": "3s",
    "gpu_monitor_idle_cancel_after": "6s",
    "gpu_monitor_idle_exempt_users": ["alice"],
}
DATABASE, HEALTH_CHECK = "/var/lib/gpunode/usage.sqlite", "/etc/slurm/gpunode-health.sh"
SAMPLER = "$(cat /run/gpunode-monitor/sampler.pid)"
# The stand-in's GPU with this index has the next minor, and Slurm numbers GPUs by their minors.
RECORD_GPU = "echo $(((SLURM_JOB_GPUS + 3) % 4)) >>/tmp/gpus-given"


@pytest.fixture(scope="module")
def host():
    with Sandbox.temporary() as sandbox:
        FOUR_GPUS.lay_over(sandbox)
        standin.show(sandbox, 4)
        play(sandbox, **SETTINGS).passed().said("a sample of 4 GPUs", "warned after 3s, and cancelled after 6s")
        yield sandbox


@pytest.fixture(autouse=True)
def healthy_and_empty(host):
    yield
    host.run("rm -f /etc/standin-gpus/fault /tmp/gpus-given")
    standin.show(host, 4)
    if not host.run("command -v gpunode", check=False).returncode:
        cancel_all(host)
        await_placeholders(host, 0)


def drain_reason(host):
    return host.run("sinfo -R -h -o %E").stdout.strip() or "none"


def run_short_jobs(host, count):
    host.run(
        f"for i in $(seq {count}); do sbatch --gpus=1 -o /dev/null --wrap '{RECORD_GPU}; sleep 1'; done", user="alice"
    )


def gpus_given(host, count):
    wait_for(lambda: len(host.run("cat /tmp/gpus-given", check=False).stdout.split()) == count, 90, "the short jobs")
    return set(map(int, host.run("cat /tmp/gpus-given").stdout.split()))


def test_commands_and_report_distinguish_busy_jobs_idle_jobs_and_other_processes(host, tmp_path):
    name = shlex.quote("x\n|\x1b[2J Nodes=gpu-test CPU_IDs=0 Mem=1 GRES=gpu:h100:4(IDX:0-3)\n" + "\u754c" * 60)
    busy, idle = jobs.submit(host, "--gpus=1 --time=90")[0], jobs.submit(host, f"--gpus=1 --job-name={name}")[0]
    working, sleeping = gpu_of(host, busy), gpu_of(host, idle)
    waiting = jobs.submit(host, f"--gpus=4 --job-name={name}")[0]
    other = min({0, 1, 2, 3} - {working, sleeping})
    stranger = start_stray(host)
    work = {working: activity(90, [(first_process(host, busy), 30000)]), other: activity(50, [(stranger, 70000)], 2)}
    standin.show(host, 4, work)
    found = status_when(
        host, lambda gpus: gpus[other]["outside"] and gpus[sleeping]["jobs"][0]["idle_seconds"] > 8, "an idle job"
    )
    gpus = found["gpus"]
    assert [(gpu["index"], gpu["uuid"]) for gpu in gpus] == [(at, standin.uuid(at)) for at in range(4)]
    assert [(job["id"], job["user"], job["utilization"], job["idle"]) for gpu in gpus for job in gpu["jobs"]] == [
        (int(busy), "alice", 90, False) if at == working else (int(idle), "alice", 0, True)
        for at in sorted((working, sleeping))
    ]
    assert gpus[other]["outside"] == [{"pid": stranger, "user": "operator1", "name": "sleep", "memory_used_mib": 70000}]
    assert [job["id"] for job in found["waiting"]] == [int(waiting)]
    shown = host.run("gpunode status", user="alice").stdout
    for phrase in ("90%", "29/80 GiB", "1h 30m", "idle for", "operator1's process", "uncorrectable ECC errors: 2"):
        assert phrase in shown
    assert "\x1b" not in shown
    assert max(len(line) + line.count("\u754c") for line in shown.splitlines()) <= 80
    assert not host.run(f"grep -rl token=1 /run/gpunode-monitor {DATABASE}", check=False).stdout

    use = gpunode(host, f"job {busy}")
    assert [(gpu["index"], gpu["peak_memory_mib"], gpu["utilization"] > 30) for gpu in use["gpus"]] == [
        (working, 30000, True)
    ]
    assert (use["memory_mib"] // 1000, use["peak_memory_mib"] > 0) == (60, True)
    assert "hardly used GPU" in host.run(f"gpunode job {idle}", user="alice").stdout
    alice, operator = csv.DictReader(host.run("gpunode usage --csv --since 2h", user="alice").stdout.splitlines())
    assert 0 < float(alice["used_gpu_hours"]) < 0.5 * float(alice["held_gpu_hours"])
    assert (operator["user"], operator["held_gpu_hours"], float(operator["outside_gpu_hours"]) > 0) == (
        "operator1",
        "0.0",
        True,
    )
    assert f'slurm_job="{idle}",user="alice"' in host.run("cat /run/gpunode-monitor/gpunode.prom").stdout

    rules = [
        {"name": "Four GPUs", "test": "length(hardware.gpus) == `4`"},
        {"name": "RDMA", "test": "hardware.adapters"},
    ]
    report = play(host, playbook="playbooks/verify.yml", host_report_dir=str(tmp_path), host_report_rules=rules)
    # The test host only claims this server's memory.
    report.failed("Failed: gpu.health, gpu.outside, slurm.memory, site.rule.")
    report.said("70000 MiB on GPU", f"job {idle} has left GPU")
    timeline = json.loads((tmp_path / "report.json").read_text())["hosts"][0]["use"]["gpus"]
    assert [gpu["index"] for gpu in timeline if any(gpu["held"])] == sorted((working, sleeping))
    assert "Use of the GPUs in the last seven days" in (tmp_path / "report.html").read_text()
    host.run(f"kill {stranger}")


def test_an_idle_job_is_warned_and_then_cancelled(host):
    ended = host.run("srun --gpus=1 sleep 100", user="operator1", check=False)
    assert ended.returncode
    assert 0 < ended.stderr.index("has left a GPU idle for") < ended.stderr.index("is cancelled, because its GPUs")


def test_only_the_idle_element_of_an_array_is_cancelled_and_no_suspended_job(host):
    work = {gpu: activity(90) for gpu in range(4)}
    standin.show(host, 4, work)
    array, other = jobs.submit(host, "--gpus=1 --array=1-2", user="operator1") + jobs.submit(
        host, "--gpus=1", user="operator1"
    )
    # The last element has the array's own id.
    idle = [gpu_of(host, array), gpu_of(host, other)]
    host.run(f"scontrol suspend {other}")
    standin.show(host, 4, {gpu: shown for gpu, shown in work.items() if gpu not in idle})
    wait_for(lambda: f"{array}_2" not in jobs.queue(host, "%i"), 90, "the idle element to be cancelled")
    assert sorted(jobs.queue(host, "%i:%T")) == sorted([f"{array}_1:RUNNING", f"{other}:SUSPENDED"])


def test_a_gpu_in_use_outside_slurm_is_not_free_and_the_owner_is_told(host, tmp_path):
    stray = start_stray(host)
    renders = activity(95, [(stray, 39900)]).replace("<type>C<", "<type>C+G<")
    standin.show(host, 4, {0: renders, 1: activity(100).replace("<used>0", "<used>70000")})
    await_placeholders(host, 2)
    assert [gpu["state"] for gpu in gpunode(host, "status")["gpus"]] == ["occupied", "occupied", "free", "free"]
    # The message waits for a terminal that can take it.
    terminal = "sleep 300 | script -qfc 'sleep 300' /tmp/terminal"
    host.run(f'touch /tmp/terminal; setsid sh -c "{terminal}" >/dev/null 2>&1 &', user="operator1")
    wait_for(lambda: "srun --gpus=1" in host.run("cat /tmp/terminal").stdout, 60, "the message")
    metrics = host.run("grep ^gpunode_gpu_free /run/gpunode-monitor/gpunode.prom").stdout
    assert [line.split()[-1] for line in metrics.splitlines()] == ["0", "0", "1", "1"]
    report = play(host, playbook="playbooks/verify.yml", host_report_dir=str(tmp_path))
    report.failed(f"process {stray} (sleep) has 39900 MiB on GPU 0", "70000 MiB on GPU 1 belong to no job")
    run_short_jobs(host, 4)
    assert gpus_given(host, 4) == {2, 3}
    host.run(f"kill {stray}; pkill -x script")


def test_a_gpu_vanishes_beside_two_jobs_and_comes_back(host):
    running = jobs.submit(host, "--gpus=1", 2)
    spare, lost = sorted({0, 1, 2, 3} - {gpu_of(host, job) for job in running})
    standin.show(host, 4, gone=[lost])
    status_when(host, lambda gpus: gpus[lost]["offline"] == "the driver has lost it", "the GPU to be offline")
    run_short_jobs(host, 3)
    assert gpus_given(host, 3) == {spare}
    assert drain_reason(host) == "none"
    assert "the driver has lost it" in host.run(f"gpunode gpu online {lost}", check=False).stderr
    standin.show(host, 4)
    await_placeholders(host, 0)
    assert {gpu_of(host, job) for job in jobs.submit(host, "--gpus=1", 2)} == {spare, lost}
    assert set(running) < set(jobs.release(host))


def test_a_gpu_that_is_taken_offline_under_a_job_goes_to_no_waiting_job(host):
    running = jobs.submit(host, "--gpus=1", 4)
    faulty = gpu_of(host, running[1])
    assert "Only root" in host.run(f"gpunode gpu offline {faulty}", user="alice", check=False).stderr
    assert gpunode(host, f"gpu offline {standin.uuid(faulty)} --reason fan", "root")["jobs"] == [int(running[1])]
    run_short_jobs(host, 6)
    host.run(f"scancel {running[0]} {running[1]}")
    assert faulty not in gpus_given(host, 6)
    await_placeholders(host, 1)
    assert host.run("squeue -h -n gpunode-offline -o %l").stdout == "UNLIMITED\n"
    assert f"GPU {faulty} is offline: fan." in host.run("gpunode status", user="alice").stdout
    assert not gpunode(host, f"gpu online {faulty}", "root")["offline"]


def test_a_serious_xid_takes_a_gpu_offline_until_an_admin_accepts_it(host):
    message = "4,{},9,-;NVRM: Xid (PCI:00a1:0{}:00): {}, pid=1, name=x\n"
    host.write("/dev/kmsg", message.format(1, 0, 13) + message.format(2, 2, 48))
    found = status_when(host, lambda gpus: gpus[2]["offline"], "the GPU to be offline")
    assert [gpu["offline"] for gpu in found["gpus"]] == [None, None, "Xid 48 in the kernel's log", None]
    await_placeholders(host, 1)
    host.run("gpunode gpu online 2")
    await_placeholders(host, 0)


def test_only_a_fault_of_the_whole_driver_drains_the_node_and_an_admins_drain_stays(host):
    fail, mend = "echo 'echo Failed to initialize NVML; exit 9' >/etc/standin-gpus/fault", "rm /etc/standin-gpus/fault"
    host.run(fail)
    wait_for(lambda: drain_reason(host) != "none", 90, "the drain")
    assert drain_reason(host) == "gpunode health: no GPU answers; nvidia-smi says: Failed to initialize NVML"
    assert "The node takes no new jobs" in host.run("gpunode status", user="alice").stdout
    host.run(mend)
    wait_for(lambda: drain_reason(host) == "none", 90, "the return")
    host.run(
        f"scontrol update NodeName=gpu-test State=DRAIN Reason=mine; {fail}; {HEALTH_CHECK}; {mend}; {HEALTH_CHECK}"
    )
    assert drain_reason(host) == "mine"
    host.run(f"scontrol update NodeName=gpu-test State=RESUME; {fail}; {HEALTH_CHECK}")
    assert drain_reason(host).startswith("gpunode health")
    host.run(f"{mend}; {HEALTH_CHECK}")


def test_full_disks_and_a_damaged_database_stop_no_job(host):
    def problems():
        return " ".join(gpunode(host, "status")["nodes"][0]["problems"])

    host.run("mount -t tmpfs -o size=4k tmpfs /tmp; head -c 4096 /dev/zero >/tmp/full")
    host.run(f"{HEALTH_CHECK}; umount /tmp")
    assert (drain_reason(host), placeholders(host)) == ("none", [])
    folder = "/var/lib/gpunode"
    host.run("mkdir /run/full; mount -t tmpfs -o size=4k tmpfs /run/full")
    host.run(f"head -c 4096 /dev/zero >/run/full/full; mv {DATABASE} /run/usage; ln -sfn /run/full/usage {DATABASE}")
    wait_for(lambda: "Usage is not being recorded" in problems(), 60, "the sampler to notice")
    host.run("srun --gpus=1 true", user="alice")
    host.run(f"head -c 9000 /dev/urandom >{folder}/new; mv {folder}/new {DATABASE}")
    wait_for(
        lambda: not host.run(f"test -s {DATABASE}.damaged -a -s {DATABASE}", check=False).returncode, 60, "a new file"
    )
    wait_for(lambda: not problems(), 60, "the sampler to recover")
    assert "users" in gpunode(host, "usage")


def test_without_the_sampler_slurms_health_check_still_takes_a_gpu_offline_and_old_data_is_marked(host):
    host.run(f"kill {SAMPLER}; sed -i -E 's/(.time.: )[0-9.]+/\\11700000000/' /run/gpunode-monitor/sample.json")
    job = jobs.submit(host, "--gpus=1")[0]
    lost = (gpu_of(host, job) + 1) % 4
    standin.show(host, 4, gone=[lost])
    host.run(HEALTH_CHECK)
    await_placeholders(host, 1)
    found = gpunode(host, "status")
    assert (found["nodes"][0]["stale"], found["gpus"][lost]["state"]) == (True, "offline")
    assert {gpu["utilization"] for gpu in found["gpus"]} == {None}
    assert "STALE" in host.run("gpunode", user="alice").stdout
    standin.show(host, 4)
    host.run(HEALTH_CHECK)


def test_an_offline_gpu_stops_neither_a_change_nor_the_uninstall(host):
    host.run("gpunode gpu offline 1")
    await_placeholders(host, 1)
    play(host, **SETTINGS, slurm_single_node_default_time="1h").passed().said("srun ran job", "a sample of 4 GPUs")
    assert placeholders(host) == ["RUNNING"]
    play(host, playbook="playbooks/uninstall.yml").passed()
    left = host.run(f"ls -d /usr/local/*/gpunode /etc/gpunode/* /var/lib/gpunode/gpu-* {DATABASE}", check=False)
    assert left.stdout == f"{DATABASE}\n"
    assert host.run("pgrep 'gpunode-sampler|slurmstepd'", check=False).stdout == ""
