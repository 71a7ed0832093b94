import subprocess

import pytest
from hosts.playbook import IN_CLONE, play

HINT = "To get started, run: gpunode help"


def test_a_user_can_copy_the_examples(alice):
    assert "one-gpu.sbatch" in alice("gpunode examples").stdout


def test_without_slurm_the_status_says_so(alice):
    assert "No Slurm is set up" in alice("gpunode status").stderr


def test_only_root_can_change_the_code(host):
    assert host.check_output("find /usr/local/*/gpunode ! -user root -o ! -type l -perm /022") == ""


def test_sudo_finds_the_command_without_usr_local(host):
    assert "one-gpu.sbatch" in host.check_output("env PATH=/usr/sbin:/usr/bin gpunode examples")


def at_terminal(target, typed, *command):
    """Log in as alice with a terminal, type these keys, and return the screen."""
    target.authorize("alice")
    ssh = [*target.ssh("-tt", "-l", "alice", "-o", "ControlPath=none"), *command]
    return subprocess.run(ssh, input=f"{typed}exit\n", capture_output=True, text=True, timeout=90, check=True).stdout


@pytest.mark.parametrize("shell", ["bash", "sh"])
def test_a_login_shows_the_hint_until_the_user_silences_it(target, shell):
    target.run(f"usermod --shell /bin/{shell} alice; rm -f ~alice/.gpunode-quiet")
    screen = at_terminal(target, "touch ~/.gpunode-quiet\n")
    assert (HINT in screen, "not found" in screen) == (True, False)
    assert HINT not in at_terminal(target, "")
    target.run("usermod --shell /bin/bash alice; rm ~alice/.gpunode-quiet")


@pytest.mark.parametrize(
    "command",
    ["echo ok", "bash -lc 'echo ok'", "bash -lic 'echo ok'", "sh -euc '. /etc/profile.d/gpunode.sh; echo ok'"],
)
def test_a_command_over_ssh_gets_no_hint(target, command):
    assert HINT not in at_terminal(target, "", command)
    assert target.log_in("alice", command).stdout == "ok\n"


def test_tab_completes_a_subcommand_and_its_option(target):
    assert "Copy job scripts" in at_terminal(target, "gpunode exa\t--he\t\n")


def test_the_uninstall_removes_the_files_of_the_shells(target):
    found = "grep -rl gpunode /etc/profile.d /etc/bash_completion.d | wc -l"
    assert target.run(found).stdout == "2\n"
    play(target, playbook="playbooks/uninstall.yml", env=IN_CLONE).passed()
    assert target.run(found).stdout == "0\n"
