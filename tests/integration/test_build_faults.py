"""Whatever goes wrong in a build, the previous install keeps working and the next run finishes the job."""

import os
import signal
import subprocess

import pytest
from hosts import sources
from hosts.base import wait_for
from hosts.builds import build, small, start_build

WAIT = "until [ -e ~/go ]; do sleep 0.1; done"
HELD = small(says="two", before=WAIT)


def says(user, prefix=".local/gpunode"):
    return user(f". ~/{prefix}/env/tool.sh; tool").strip()


def builds(user):
    return len(user("cat compiled").split())


@pytest.fixture
def held(host, user):
    """Install one version, and yield a running playbook whose build of the next version waits for ~/go."""
    build(host, small()).passed()
    controller = start_build(host, HELD)
    wait_for(lambda: builds(user) == 2, 60, "the build to start")
    yield controller
    user("touch go")
    controller.communicate(timeout=120)


def attach(host, package):
    """Start a second playbook, and return it once it has shown the running build's progress."""
    controller = start_build(host, package)
    assert any("tool 1.0: build, 0:00:" in line for line in controller.stdout)
    return controller


def kill_controller(host, controller):
    os.killpg(controller.pid, signal.SIGKILL)
    subprocess.run(host.ssh("-O", "exit"), check=True)


def test_a_later_run_joins_the_build_of_a_killed_controller(host, user, held):
    kill_controller(host, held)
    assert says(user) == "one"
    second = attach(host, HELD)
    user("touch go")
    assert "state=tool=built" in second.communicate(timeout=120)[0]
    assert (says(user), builds(user)) == ("two", 2)


def test_a_build_finishes_with_no_controller(host, user, held):
    kill_controller(host, held)
    user("touch go")
    wait_for(lambda: says(user) == "two", 60, "the build to finish alone")
    assert build(host, HELD).passed().changed == 0


def test_a_killed_build_is_reported_and_its_leftovers_are_ended(host, user, held):
    user("""kill -KILL $(grep -oP '"pid": \\K\\d+' "$(ls .local/gpunode/var/jobs/*.json | tail -n 1)")""")
    assert "killed during 'tool 1.0: build'" in " ".join(held.communicate(timeout=120)[0].split())
    assert held.returncode
    assert says(user) == "one"
    leftover = user("pgrep -f '^sh -ec until'").strip()
    assert build(host, small(says="two")).passed().states == {"tool": "built"}
    assert says(user) == "two"
    assert host.run(f"test -e /proc/{leftover}", check=False).returncode


def test_two_runs_at_once_compile_once(host, user, held):
    second = attach(host, HELD)
    assert says(user) == "one"
    user("touch go")
    assert all("state=tool=built" in run.communicate(timeout=120)[0] for run in (held, second))
    assert (says(user), builds(user)) == ("two", 2)


def test_a_run_for_other_flags_waits_its_turn(host, user, held):
    second = attach(host, small(says="three"))
    user("touch go")
    assert all("state=tool=built" in run.communicate(timeout=120)[0] for run in (held, second))
    assert (says(user), builds(user)) == ("three", 3)


@pytest.mark.parametrize("phase", ["build", "install"])
def test_a_full_disk_fails_the_build_and_keeps_the_previous_install(host, user, phase):
    host.run("cd ~operator1; mkdir small; mount -t tmpfs -o size=24m,uid=operator1 tmpfs small")
    place = {"gpunode_prefix": "~/small"}
    build(host, small(), **place).passed()
    large = small(says="two")
    if phase == "build":
        large["build"].append("head -c 40M /dev/zero >object")
    else:
        large["install"] += "; head -c 40M /dev/zero >@prefix@/data"
    build(host, large, **place).failed(f"failed at '{phase}'", "No space left on device", "is full; make room")
    assert says(user, "small") == "one"
    host.run("mount -o remount,size=200m ~operator1/small")
    build(host, large, **place).passed()
    # What was compiled before the install failed is not compiled again.
    assert (says(user, "small"), builds(user)) == ("two", 3 if phase == "build" else 2)


def test_too_little_room_is_refused_before_any_change(host, user):
    build(host, small(disk_mib="900T")).failed("gpunode_prefix is '/home/operator1/.local/gpunode'", "Make room")
    assert ".local" not in user("ls -A")


def test_a_wrong_checksum_stops_the_run_before_anything_is_compiled(host, user):
    host.write("/srv/sources/hello_2.10.orig.tar.gz", sources.tarball("hello").read_bytes())
    build(host, small()).passed()
    right = sources.source("hello")
    wrong = small("later", sources=[{**right, "sha256": "0" * 64}])
    mirror = {"gpunode_mirror": "/srv/sources"}
    build(host, small(says="two"), wrong, **mirror).failed("later.sources[0].sha256 is '000", right["sha256"])
    assert (says(user), builds(user)) == ("one", 1)
    build(host, small(says="two"), small("later", sources=[right]), **mirror).passed()
    assert says(user) == "two"


def test_a_failure_gives_the_first_error_and_the_log(host, user):
    build(host, small()).passed()
    broken = small("later", before="echo 'int x = nonsense;' >x.c; gcc -c x.c || { seq 500; exit 2; }")
    run = build(host, small(says="two"), broken).failed("later 1.0 failed at 'build'", "x.c:1:9: error:")
    assert "499" not in run.words.split()
    assert "499" in user(f"cat {run.words.split('Log: ')[1].split()[0]}")
    assert says(user) == "one"


def test_an_install_that_fails_its_test_is_never_activated(host, user):
    build(host, small()).passed()
    build(host, small(says="two", test="@prefix@/bin/tool | grep one")).failed("failed at 'test'")
    assert says(user) == "one"
    assert len(user("ls -d .local/gpunode/pkg/tool/1.0-* .local/gpunode/var/cache/artifacts/*").split()) == 2
