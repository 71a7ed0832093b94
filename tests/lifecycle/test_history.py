"""Settings that a later run forgets, on a host that is set up with bin/setup. The tests depend on their order."""

import re

import pytest
from hosts.playbook import shell_in_clone

LAB = """\ufeff# Our queues\r
slurm_single_node_partitions: [{name: short, MaxTime: "4:00:00"}, {name: long, MaxTime: "3-00:00:00"}]\r
"""
BOTH = "short* 4:00:00\nlong 3-00:00:00\n"


@pytest.fixture(scope="module")
def shell(host):
    return shell_in_clone(host)


def partitions(host):
    return host.run("sinfo -h -o '%P %l'").stdout


def test_the_settings_file_and_the_clones_group_vars_are_read(host, shell):
    shell("cp settings.example.yml settings.yml; bin/setup --syntax-check")
    shell("cat >settings.yml", stdin=LAB.encode())
    shell("mkdir group_vars host_vars; echo 'slurm_single_node_default_time: 1h' >group_vars/all.yml")
    shell("echo 'slurm_single_node_shards: 2' >host_vars/localhost.yml; bin/setup")
    assert partitions(host) == BOTH
    assert re.fullmatch(r"1:00:00 gpu:h100:2,shard(:h100)?:4\n", host.run("sinfo -h -p long -o '%L %G'").stdout)


def test_a_terminal_is_asked_before_a_setting_is_dropped(host, shell):
    shell("mv settings.yml /tmp")
    answer = "{ until grep -qsE 'Go on|Script done' /tmp/screen; do sleep 0.2; done; sleep 1; echo n; sleep 2; }"
    asked = shell(f"{answer} | COLUMNS=200 script -fqec bin/setup /tmp/screen", check=False)
    assert asked.returncode
    for phrase in ("Remove the partition long", "The last run set slurm_single_node_partitions,", "Stopped at your"):
        assert phrase in asked.stdout
    assert partitions(host) == BOTH


def test_without_a_terminal_a_dropped_setting_warns_and_rollback_restores_it(host, shell):
    assert "[WARNING]: localhost: The last run set slurm_single_node_partitions" in shell("bin/setup").stdout
    assert partitions(host) == "gpu* infinite\n"
    shell("echo 'slurm_single_node_max_time: 9d' >settings.yml; bin/setup rollback")
    assert partitions(host) == BOTH
    assert (
        "only 2 earlier configurations" in shell("bin/setup rollback -e gpunode_rollback_steps=3", check=False).stdout
    )
