"""The README's first command, typed by an ordinary user on a host with no GPU, systemd, venv or pip."""

import pytest
from hosts.playbook import shell_in_clone


@pytest.fixture(scope="module")
def shell(host):
    return shell_in_clone(host)


def test_a_mistyped_inventory_does_not_set_up_this_host(host, shell, footprint):
    assert host.run("python3 -c 'import ensurepip'", check=False).returncode
    host.write("/tmp/empty.ini", "[gpunode]\n")
    before = footprint()
    for inventory in ("hsots.ini", "/tmp/empty.ini", "/etc/ansible/hosts"):
        done = shell(f"bin/setup -i {inventory}", check=False)
        assert done.returncode
        assert "is unreadable or lists no host" in done.stdout
    assert footprint() == before


def test_setup_ends_with_a_real_job_though_the_host_has_only_localhost(host, shell):
    host.run("ip address del 198.51.100.1/32 dev lo; echo '127.0.0.1 localhost gpu-test' >/etc/hosts")
    output = shell("bin/setup").stdout
    for phrase in ("Install munge", "no GPU", "Checked: srun ran job 1", "not confined", "Next: srun hostname"):
        assert phrase in output
    assert shell("srun hostname").stdout == "gpu-test\n"
    assert "changed=0 " in shell("bin/setup").stdout


def on_terminal(shell, command):
    """The lines that stay on the screen."""
    done = shell(f"COLUMNS=200 ANSIBLE_NOCOLOR=1 script -qec '{command}' /dev/null", check=False)
    return done.returncode, [line.rpartition("\r")[2].replace("\x1b[K", "") for line in done.stdout.split("\r\n")]


def test_a_terminal_gets_the_changes_the_summary_and_plain_errors(shell):
    status, lines = on_terminal(shell, "bin/setup -e slurm_single_node_max_time=2d")
    assert (status, lines[-2].split(" with ")[0]) == (0, "localhost: finished")
    assert {"Planned changes to Slurm:", "Done: Write the files", "  Next: srun hostname"} <= set(lines)
    assert len(lines) < 35
    status, lines = on_terminal(shell, "bin/setup -e slurm_single_node_max_time=soon")
    assert status == 2
    assert lines[-3].startswith("Error on localhost: slurm_single_node_max_time is 'soon': give a time")
    assert "PLAY RECAP" in "".join(on_terminal(shell, "bin/setup -v --check")[1])


def test_a_terminal_gets_a_few_lines_from_a_run_that_changes_nothing(shell):
    status, lines = on_terminal(shell, "bin/setup -e slurm_single_node_max_time=2d")
    assert (status, list(filter(None, lines))[1:]) == (
        0,
        ["localhost: finished with no change.", "Add -v to see the summary and its notes."],
    )
    forced = on_terminal(shell, "bin/setup -e slurm_single_node_max_time=2d -e gpunode_force_proof=true")[1]
    assert "  Next: srun hostname" in forced


def test_a_playbook_of_the_clone_runs_from_any_folder(shell):
    assert (
        "srun ran job"
        in shell('clone=$PWD; cd /; "$clone/.venv/bin/ansible-playbook" "$clone/playbooks/verify.yml"').stdout
    )


def test_a_python_that_is_too_old_or_in_the_clones_venv_is_skipped(host, shell):
    host.write("/opt/old/python3", "#!/bin/sh\nexit 1\n", "755")
    output = shell('rm .venv/stamp; PATH="/opt/old:$PWD/.venv/bin:$PATH" bin/setup --syntax-check').stdout
    assert "with /usr/bin/python3" in output
