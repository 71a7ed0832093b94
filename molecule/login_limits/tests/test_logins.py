"""Jobs beside logins that log out, take all memory, or start processes without end."""

import json

import pytest
from hosts import jobs
from hosts.base import wait_for
from hosts.playbook import play

# It takes this many MiB, says so in a file, and keeps them until the jobs are released.
HOG = """import os, sys, time
held = b"x" * (int(sys.argv[1]) << 20)
open(sys.argv[2], "w").close()
while not os.path.exists("/tmp/release"):
    time.sleep(0.5)
"""
# A real host can fill its memory between two rounds of the service. This pauses the service to get the same here.
PAUSE = """cd /sys/fs/cgroup/user.slice
systemctl kill --signal=STOP gpunode-logins
until [ "$(sed -n 's/^anon //p' memory.stat)" -gt $(($(cat memory.max) * 4 / 5)) ]; do sleep 0.2; done
sleep 3
systemctl kill --signal=CONT gpunode-logins
"""


@pytest.fixture(scope="module", params=["running", "rebooted"])
def server(request, guest):
    if request.param == "rebooted":
        guest.reboot()
        wait_for(lambda: guest.run("sinfo -h -o %T", check=False).stdout == "idle\n", 300, "the node")
    guest.run("id bob || useradd -m -p '*' bob; id carol || useradd -m -p '*' carol; rm -f /tmp/release /tmp/*.holds")
    guest.write("/usr/local/bin/hog.py", HOG)
    for user in ("alice", "bob", "carol", "root"):
        guest.authorize(user)
    return guest


def await_file(server, path):
    wait_for(lambda: not server.run(f"test -e {path}", check=False).returncode, 300, path)


def hog(mib, name):
    return f"python3 /usr/local/bin/hog.py {mib} /tmp/{name}.holds"


def test_a_logout_leaves_a_jobs_shared_memory_alone(server):
    script = f"echo ${{XDG_RUNTIME_DIR:-none}} >/dev/shm/batch; {jobs.WAIT}"
    job = server.log_in(
        "alice", f"sbatch --parsable --mem=100 --wrap '{script}'; until [ -e /dev/shm/batch ]; do sleep 1; done"
    )
    wait_for(lambda: not server.run("find /run/user -maxdepth 1 -user alice", check=False).stdout, 120, "the logout")
    assert server.run("sleep 5; cat /dev/shm/batch; rm /dev/shm/batch").stdout == "none\n"
    assert jobs.release(server) == job.stdout.split()


@pytest.mark.parametrize(("processes", "is_unseen"), [(1, False), (20, False), (20, True)])
def test_the_greedy_login_gives_way_and_neither_the_job_nor_another_login(server, processes, is_unseen):
    """With 20 processes, each of the greedy user's is smaller than the other user's one."""
    total = int(server.run("free -m | awk '/Mem/ {print $2}'").stdout)
    server.run("rm -f /tmp/*.holds; pkill -f '^python3 .*hog' || true")
    script = f"{hog(total * 55 // 100, 'job')} && echo $SLURM_JOB_ID >>/tmp/ended"
    job = server.run(f"sbatch --parsable --mem={total * 2 // 3} --wrap '{script}'", user="alice").stdout.split()
    server.log_in("carol", f"setsid {hog(total // 15, 'editor')} >/dev/null 2>&1 &")
    await_file(server, "/tmp/job.holds")
    await_file(server, "/tmp/editor.holds")
    before = server.log_in("bob", "gpunode --json").stdout
    greedy = f"setsid {hog(total * 45 // 100 // processes, 'greedy')} >/dev/null 2>&1 &"
    if is_unseen:
        server.write("/usr/local/bin/pause.sh", PAUSE)
        server.run("sleep 3; systemd-run --collect sh /usr/local/bin/pause.sh; sleep 3")
    server.log_in("bob", f"for i in $(seq {processes}); do {greedy} done")
    wait_for(
        lambda: json.loads(server.run("gpunode --json", user="bob").stdout)["killed"] != json.loads(before)["killed"],
        300,
        "a kill",
    )
    assert "logins give way" in " ".join(server.run("sleep 20; gpunode", user="bob").stdout.split())
    assert server.log_in("root", "pgrep -u carol python3").returncode == 0, server.run("dmesg | grep Killed").stdout
    server.run("pkill -u bob python3", check=False)
    assert jobs.release(server) == job


def test_a_login_can_use_the_memory_that_no_job_uses(server):
    total = int(server.run("touch /tmp/release; free -m | awk '/Mem/ {print $2}'").stdout)
    assert server.log_in("bob", hog(total * 3 // 4, "free")).returncode == 0
    server.run("rm /tmp/release")


def test_the_service_leaves_no_limit_behind(server):
    limits = "cat /sys/fs/cgroup/user.slice/memory.max /sys/fs/cgroup/user.slice/memory.high"
    assert "max" not in server.run(limits).stdout
    assert server.run(f"systemctl stop gpunode-logins; {limits}; systemctl start gpunode-logins").stdout == "max\nmax\n"


def test_the_service_starts_again_after_a_round_that_hangs(server):
    restarts = "systemctl show -P NRestarts gpunode-logins"
    before = int(server.run(f"sleep 5; {restarts}").stdout)
    server.run("systemctl kill --signal=STOP gpunode-logins; sleep 31; systemctl kill --signal=CONT gpunode-logins")
    wait_for(lambda: int(server.run(restarts).stdout) > before, 60, "the restart")


def test_a_user_who_runs_out_of_processes_stops_neither_jobs_nor_root(server):
    forks = (
        "import os, time\ntry:\n  while os.fork(): pass\nexcept OSError: open('/tmp/forks.holds', 'w')\ntime.sleep(900)"
    )
    limit, most = map(
        int, server.run("systemctl show -P TasksMax user-4242.slice; cat /proc/sys/kernel/threads-max").stdout.split()
    )
    assert limit <= most // 10
    server.write("/tmp/forks.py", forks)
    # A lower limit of the same kind keeps the test short.
    server.run("systemctl set-property --runtime user-$(id -u bob).slice TasksMax=100")
    server.log_in("bob", "setsid python3 /tmp/forks.py >/dev/null 2>&1 &")
    await_file(server, "/tmp/forks.holds")
    assert server.log_in("root", "srun --mem=100 echo ran").stdout == "ran\n"
    server.run("pkill -u bob python3; systemctl revert user-$(id -u bob).slice")


def test_the_report_checks_the_limits(server, tmp_path):
    play(server, playbook="playbooks/verify.yml", host_report_dir=str(tmp_path))
    findings = json.loads((tmp_path / "report.json").read_text())["hosts"][0]["findings"]
    assert [(each["status"], len(each["evidence"])) for each in findings if each["check"] == "host.logins"] == [
        ("passed", 3)
    ]
