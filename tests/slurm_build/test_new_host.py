"""A new host builds Slurm from upstream's source."""

from functools import partial

import pytest
from hosts import Sandbox, built_slurm, jobs, standin
from hosts.playbook import play

PREFIX = "/opt/gpunode-slurm"


@pytest.fixture(scope="module")
def host():
    with Sandbox.temporary(release="13") as sandbox:
        standin.install(sandbox, 2)
        built_slurm.offer_packages(sandbox)
        yield sandbox


@pytest.fixture
def site(host):
    return partial(play, host, slurm_single_node_config=jobs.WIDE, **built_slurm.variables())


def is_untouched(host):
    return not host.run(f"ls -d /etc/slurm /etc/munge /usr/bin/gcc {PREFIX}", check=False).stdout


def test_without_the_source_nothing_changes_and_the_ways_out_are_named(host, site):
    run = site(gpunode_downloads="", gpunode_controller_cache="")
    run.failed("nothing was changed", "gpunode_mirror", "gpunode_downloads", "slurm_single_node_source=distribution")
    assert is_untouched(host)


def test_a_preview_names_the_build(host, site):
    site("--check").passed().said("Build Slurm 24.11.5", "libdbus-1-dev")
    assert is_untouched(host)


def test_the_first_run_ends_with_a_job_and_the_second_changes_nothing(host, site):
    site().passed().said("srun ran job", "known security holes", "bin/setup upgrade_slurm")
    assert not host.run("dpkg-query -W -f '${Version}' 'slurm*'", check=False).stdout
    assert jobs.setting(host, "SLURM_VERSION") == built_slurm.VERSION
    assert site().passed().changed == 0


def test_the_host_keeps_its_build_without_the_variables(host):
    assert play(host, slurm_single_node_config=jobs.WIDE).passed().changed == 0


def test_the_commands_and_the_manual_work_for_every_user(host):
    host.authorize("alice")
    assert host.log_in("alice", "sbatch --wait --gpus=1 --wrap true").returncode == 0
    assert "pmix" in host.run("PATH=/usr/sbin:/usr/bin srun --mpi=list 2>&1", user="alice").stdout
    assert ".TH sbatch" in host.run("cat /usr/local/share/man/man1/sbatch.1", user="alice").stdout
    assert "2 of 2" in host.run("gpunode status", user="alice").stdout


def test_verify_names_the_hole(host, tmp_path):
    run = play(host, playbook="playbooks/verify.yml", host_report_dir=str(tmp_path))
    run.passed().said("CVE-2026-65107", "bin/setup upgrade_slurm")


def test_uninstall_removes_the_build_and_a_new_install_finds_the_queue(host, site):
    waiting = jobs.submit(host, "--hold")
    play(host, playbook="playbooks/uninstall.yml").passed()
    assert not host.run(f"find /usr/bin /usr/local /opt -lname '{PREFIX}/*' -o -path {PREFIX}").stdout
    site().passed()
    assert jobs.queue(host, "%i") == waiting
    assert not host.run(f"find {PREFIX}/var -name '*.o'").stdout
