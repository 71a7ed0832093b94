"""A single node with accounting grows into a cluster. The tests depend on their order."""

from types import SimpleNamespace

import pytest
from hosts import Sandbox, jobs, lab, standin
from hosts.base import wait_for
from hosts.monitor import gpunode
from hosts.sandbox import connect

CLUSTER, ROTATE = "playbooks/cluster.yml", "playbooks/rotate_key.yml"
KEY = "sha256sum /etc/munge/munge.key"
RING = (
    "import os, socket; from mpi4py.MPI import COMM_WORLD as w;"
    ' os.write(1, f"{socket.gethostname()} got {w.sendrecv(socket.gethostname(), 1 - w.rank)}\\n".encode())'
)
RESTART_MUNGE = "pkill -x munged; while pgrep -x munged; do sleep 0.1; done; runuser -u munge /usr/sbin/munged"


@pytest.fixture(scope="module")
def others(host):
    with Sandbox.temporary(hostname="second") as second, Sandbox.temporary(hostname="third") as third:
        connect(host, second, third)
        standin.install(second, 1, mixed=True)
        yield second, third


@pytest.fixture(scope="module")
def cluster(host, others, site, tmp_path_factory):
    def run(*arguments, nodes=("gpu-test", "second"), down=(), playbook=CLUSTER, **variables):
        path = tmp_path_factory.mktemp("inventory") / "hosts.ini"
        inventory = lab.inventory(path, host, *others, nodes=nodes, down=down)
        return site(*arguments, on=SimpleNamespace(inventory=inventory), playbook=playbook, **variables)

    return run


def states(host):
    return dict(line.split() for line in host.run("sinfo -h -N -o '%N %T'").stdout.splitlines())


def test_a_single_node_grows_to_two_with_its_queue_and_history(host, others, site, cluster):
    site(accounting=True).passed()
    host.run("srun --job-name=earlier true", user="alice")
    with jobs.none_lost(host, options="--gpus=h100:1"):
        cluster("--check").passed()
        cluster().passed().said("the controller reaches 2 nodes", "second: the users' homes are not shared")
        assert states(host)["second"] == "idle"
    assert ["COMPLETED", "earlier"] in [row[1:] for row in jobs.history(others[0], "JobName")]
    assert host.run(KEY).stdout == others[0].run(KEY).stdout
    cluster().passed().said("one job ran on 2 nodes")
    assert "changed=0" in cluster().passed().output.splitlines()[-2]
    site().failed("part of a cluster")


def test_each_kind_of_node_has_its_own_memory_default(host):
    memory = int(host.run("sinfo -h -n second -o %m").stdout.split()[0])
    ask = "srun -p $(sinfo -h -o %R | grep ^{}) --gpus=1 scontrol -d show job | grep -o ' Mem=[0-9]*' | tail -1"
    given = [int(host.run(ask.format(kind), user="alice").stdout.split("=")[1]) for kind in ("h100", "rtx")]
    assert given == [(memory - memory // 16) // 2, memory - memory // 16]


def test_status_shows_the_gpus_and_jobs_of_both_nodes(host, others):
    job = int(jobs.submit(host, "--gpus=rtx_3090:1")[0])

    def holders():
        gpus = gpunode(host, "status")["gpus"]
        return [(gpu["node"], [(each["id"], each["user"]) for each in gpu["jobs"]]) for gpu in gpus]

    expected = [("gpu-test", []), ("gpu-test", []), ("second", [(job, "alice")])]
    wait_for(lambda: holders() == expected, 90, "the other node's sample")
    assert jobs.release(host, others[0]) == [str(job)]


def test_srun_runs_an_mpi_job_across_both_nodes(host, others):
    for each in (host, others[0]):
        each.run("apt-get install -y --no-install-recommends python3-mpi4py")
    said = host.run(f"srun -N2 --gpus-per-node=1 --mpi=pmix python3 -c '{RING}'", user="alice").stdout
    assert sorted(said.splitlines()) == ["gpu-test got second", "second got gpu-test"]


def test_a_key_rotation_across_hosts_loses_no_job(host, others, cluster):
    before = host.run(KEY).stdout
    with jobs.none_lost(host, others[0], running=3):
        cluster(playbook=ROTATE, down=["second"]).failed("second did not answer")
        assert host.run(KEY).stdout == before
        cluster(playbook=ROTATE).passed()
        assert "SlurmdStartTime=None" not in host.run("scontrol show nodes").stdout
    assert before != host.run(KEY).stdout == others[0].run(KEY).stdout
    assert "IDX:0" not in host.run("scontrol --details show nodes").stdout


def test_a_change_that_stops_the_nodes_is_undone_on_all(host, others, cluster):
    before = host.run("cat /etc/slurm/slurm.conf").stdout
    with jobs.none_lost(host, others[0], running=3):
        cluster(config={"TaskPlugin": "task/nonsense"}).failed("slurmd did not start", "The previous files are back")
        cluster(config={"KillWait": 75}).passed()
        cluster().passed()
    assert others[0].run("cat /etc/slurm/slurm.conf").stdout == before


def test_a_host_with_another_key_is_refused(host, others, cluster):
    second = others[0]
    second.run(f"head -c 128 /dev/urandom >/etc/munge/munge.key; {RESTART_MUNGE}")
    assert second.run("timeout 30 srun true", user="alice", check=False).returncode
    host.run("grep -q 'Munge decode failed: Invalid credential' /var/log/slurm/slurmctld.log")
    cluster().failed("a key that differs from the cluster's")
    cluster("-e", "munge_replace_key=true").passed()
    second.run("srun --immediate=60 true", user="alice")


def test_a_node_with_other_user_ids_is_left_out(host, others, cluster):
    others[1].run("usermod -u 2000 alice")
    cluster(nodes=["gpu-test", "second", "third"]).failed("alice (2000 here, 1001 there)")
    assert set(states(host)) == {"gpu-test", "second"}
    assert others[1].run("dpkg -s munge", check=False).returncode
    others[1].run("usermod -u 1001 alice")


def test_a_node_takes_no_job_until_its_users_jobs_can_run_there(host, others, cluster, tmp_path):
    second = others[0]
    host.run("useradd -m -u 3000 bob; useradd -m -u 3001 carol; useradd -m backups")
    second.run("useradd -u 3001 carol")
    exempt = ("-e", "slurm_cluster_local_users=backups")
    report = cluster(*exempt, "-e", f"host_report_dir={tmp_path}", playbook="playbooks/verify.yml")
    report.failed("slurm.users", "The node second has no account for bob; no home for carol.")
    cluster(*exempt).failed("The node second is drained: no account for bob; no home for carol.")
    job = jobs.submit(host, "--gpus=rtx_3090:1", user="bob")
    second.run("chmod 555 ~alice")
    users = ("-e", "lab_users=bob", "-e", "slurm_cluster_local_users=backups,carol")
    cluster(*users).failed("a batch job of alice from /home/alice failed on second")
    assert jobs.queue(host) == ["PENDING"]
    second.run("chmod 755 ~alice")
    cluster(*users).passed().said("second ran a batch job of alice from /home/alice")
    assert jobs.release(host, second) == job
    host.run("userdel -r carol; userdel -r backups; userdel -r bob")


def test_an_unreachable_node_stays_and_does_not_stop_the_rest(host, others, cluster):
    with jobs.none_lost(host, others[0], options="--gpus=rtx_3090:1", running=1):
        cluster(nodes=["gpu-test", "second", "third"], down=["second"]).said("second: kept as they were")
        assert others[1].run("srun -p cpu hostname", user="alice").stdout == "third\n"


def test_the_controller_can_stop_computing(host, cluster):
    cluster(nodes=["second", "third"]).passed().said("slurmctld answers", "one job ran on 1 node")
    wait_for(lambda: states(host) == {"second": "idle", "third": "idle"}, 60, "two idle nodes")
    assert host.run("pgrep -x slurmd", check=False).returncode
    cluster(nodes=["second", "third"], playbook="playbooks/verify.yml").passed()


def test_uninstall_stops_the_daemons_on_every_host(host, others, cluster):
    cluster(nodes=["second", "third"], playbook="playbooks/uninstall.yml").passed()
    assert all(each.run("pgrep 'slurm|munge'", check=False).returncode for each in (host, *others))
