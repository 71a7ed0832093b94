"""A real NFS server and a real mount, in two guests. The tests depend on their order."""

from types import SimpleNamespace

import pytest
from hosts import lab, standin
from hosts.base import Host
from hosts.playbook import IN_CLONE, play

KIND = "stat -f -c %T /home/{}/"


@pytest.fixture(scope="module")
def second(host_folder):
    return Host(host_folder / "peer", hostname="second")


@pytest.fixture(scope="module")
def cluster(target, second, tmp_path_factory):
    folder = tmp_path_factory.mktemp("inventory")
    both = SimpleNamespace(inventory=lab.inventory(folder / "hosts.ini", target, second))
    (folder / "host_vars").mkdir()
    for number, each in enumerate((target, second), 1):
        (folder / f"host_vars/{each.hostname}.yml").write_text(f"slurm_cluster_address: 192.0.2.{number}")

    def run(*arguments, playbook="playbooks/cluster.yml", **variables):
        return play(both, *arguments, playbook=playbook, env=IN_CLONE, **{"shared_homes_enabled": True, **variables})

    return run


def test_a_file_is_on_both_and_only_the_node_may_mount_it(target, second):
    second.run("echo shared >note", user="ann")
    assert target.run("cat note", user="ann").stdout == "shared\n"
    assert [line.split()[1].partition("(")[0] for line in target.run("exportfs -s").stdout.splitlines()] == [
        "192.0.2.2"
    ] * 2
    assert [second.run(KIND.format(user)).stdout == "nfs\n" for user in ("alice", "operator1")] == [True, False]


def test_the_mounts_are_back_after_a_reboot(second):
    second.reboot()
    assert second.run("cat note", user="ann").stdout == "shared\n"


def test_a_cluster_runs_a_new_users_job_from_a_folder_that_was_made_on_the_controller(target, second, cluster):
    standin.install(second, 1)
    users = ["ann", {"name": "ben", "ssh_keys": lab.public_key()}]
    run = cluster(lab_users=users).passed().said("second ran a batch job of alice from /home/alice")
    assert "homes are not shared" not in run.words
    job = "mkdir project; cd project; sbatch --quiet --wait --gpus=1 -o out --wrap hostname; cat out"
    assert target.log_in("ben", job).stdout == "second\n"
    assert second.log_in("ben", "ls project").stdout == "out\n"


def test_a_mount_that_would_hide_files_is_refused(target, second, cluster):
    target.run("mkdir /data")
    second.write("/data/set/images.tar", "precious")
    folders = ["/home/ann", "/data"]
    cluster("--tags=users", shared_homes_folders=folders).failed("/data/set/images.tar", "mv /data /data.local")
    assert second.run(f"cat /data/set/images.tar; {KIND.format('ben')}").stdout == "preciousnfs\n"
    assert "/home/ben" in target.run("exportfs -s").stdout


def test_uninstall_unmounts_and_keeps_the_files_and_the_accounts(target, second, cluster):
    cluster(playbook="playbooks/uninstall.yml").passed()
    assert second.run("grep home /etc/fstab /proc/self/mounts", check=False).stdout == ""
    assert target.run("exportfs -s; cat ~ann/note").stdout == "shared\n"
    assert target.log_in("ben", "id -un").stdout == "ben\n"
