"""What one user of a lab can learn about another, and what one user's first job costs the others.

The tests depend on their order.
"""

import pytest
from hosts import jobs, lab
from hosts.base import wait_for
from hosts.playbook import play

SETTINGS = {
    "slurm_single_node_config": jobs.WIDE,
    "slurm_single_node_accounting": True,
    "slurm_single_node_gpu_limit": 2,
}


@pytest.fixture(scope="module")
def site(host):
    def run(*words, names=("ann", "ben", "cat", "dan"), **more):
        users = [{"name": name, "groups": ["vision"], "ssh_keys": lab.public_key()} for name in names]
        return play(host, *words, **SETTINGS, lab_users=users, **more)

    return run


def modes(host):
    return host.run("cd /home; stat -c %a ann ben cat dan").stdout.split()


def test_a_new_home_is_private_and_its_owner_can_share_it(host, site):
    site().passed()
    assert (modes(host), host.log_in("ann", "true").returncode) == (["700"] * 4, 0)
    host.run("echo data >shared; chgrp vision .; chmod 750 .", user="ann")
    host.run("chmod 755 .", user="ben")
    assert site().passed().changed == 0
    assert host.run("cat ~ann/shared", user="ben").stdout == "data\n"
    assert host.run("cat ~ann/shared", user="alice", check=False).returncode


def test_accounting_shows_a_command_line_only_to_its_user_and_the_queue_stays_public(host):
    (job,) = jobs.submit(host, "--gpus=1 --export=ALL,KEY=hunter2", user="ann")
    asked = "sacct --allusers --noheader --parsable2 --format=SubmitLine"
    wait_for(lambda: "hunter2" in host.run(asked, user="ann").stdout, 60, "the job's record")
    assert "hunter2" not in host.run(f"{asked}; {asked} --jobs={job}; {asked} --user=ann", user="ben").stdout
    assert " ann " in host.run("gpunode status", user="ben").stdout
    jobs.release(host)


def test_homes_of_an_earlier_release_are_closed_unless_changed_or_in_use(host, site):
    host.run("cd /home; chmod 755 ben cat dan; sed -i s/closed/unknown/ /var/lib/gpunode/lab-users.json")
    jobs.submit(host, "--chdir=/home/ben -o /dev/null")
    host.run("sbatch --hold --wrap 'cat /home/cat/data'", user="alice")
    run = site("--tags", "users").passed().said("Close the home of dan", "the home of ben, because job")
    assert ("home of ann" in run.words, modes(host)) == (False, ["750", "755", "755", "700"])
    host.run("scancel --user=alice")
    jobs.settle(host)
    site("--tags", "users").passed()
    assert modes(host) == ["750", "700", "700", "700"]


def test_a_user_who_could_not_log_in_is_an_error(host, site):
    host.run("install -d -o 4242 /home/eve")
    assert site("--tags", "users", names=["eve"]).failed("/home/eve exists", "uid: 4242").changed == 0
    host.run("chmod o+w ~dan")
    site(slurm_single_node_max_time="1d").failed("dan cannot log in, because anyone may write to /home/dan")
    assert host.run("chmod o-w ~dan; sinfo -h -o %l").stdout == "1-00:00:00\n"


def test_a_new_user_holds_nobody_up_while_the_database_hangs(host):
    submit = "sbatch --gpus=1 --hold --wrap true"
    host.run("useradd --create-home new; pkill -STOP -x slurmdbd")
    try:
        host.run(
            f"for i in 1 2 3 4; do ({submit} || echo ended $?) >>/tmp/new 2>&1 </dev/null & done >/dev/null 2>&1",
            user="new",
        )
        wait_for(lambda: "first job" in host.run("cat /tmp/new").stdout, 30, "the submissions")
        host.run(f"for i in 1 2 3; do {submit}; done", user="alice")
        wait_for(lambda: host.run("cat /tmp/new").stdout.count("ended") == 4, 150, "the submissions to end")
    finally:
        host.run("pkill -CONT -x slurmdbd")
    said = host.run("cat /tmp/new").stdout
    assert (said.count("ended 1"), "timed out" in said, jobs.queue(host, "%u")) == (4, False, ["alice"] * 3), said
    assert "check slurmdbd" in said
