"""The tests depend on their order."""

from hosts.lab import public_key
from hosts.playbook import role

OWN_LINE = "# my own line"


def can_log_in(target, user):
    return target.log_in(user, "id -un").stdout == f"{user}\n"


def test_each_user_logs_in_with_their_key(target):
    assert all(can_log_in(target, user) for user in ("ann", "Ben", "alice"))
    assert target.log_in("ann", "id -Gn").stdout == "ann vision\n"
    assert target.run("getent passwd ann | cut -d: -f5").stdout == "Ann $(id) {{ 1 + 1 }}\n"
    assert target.run("getent passwd Ben | cut -d: -f3,4,7").stdout == "3000:3000:/bin/sh\n"


def test_an_absent_user_is_locked_despite_a_key_of_their_own_and_keeps_their_files(target):
    target.run(f"echo results >work; printf '{OWN_LINE}\\n{public_key()}' >>.ssh/authorized_keys", user="ann")
    target.run("ln -sf /etc/sudoers.d/operator1 .ssh/authorized_keys", user="Ben")
    users = [{"name": "ann", "state": "absent"}, {"name": "Ben", "ssh_keys": public_key()}]
    run = role(target, "lab_users", lab_users=users).failed("The SSH keys of Ben were not written")
    run.said("Change ann: lock the account", "not locked: alice")
    assert (can_log_in(target, "ann"), can_log_in(target, "alice")) == (False, True)
    assert target.run("cat ~ann/work ~ann/.ssh/authorized_keys").stdout == f"results\n{OWN_LINE}\n{public_key()}"
    assert "ssh-" not in target.run("cat /etc/sudoers.d/operator1").stdout


def test_a_returning_user_is_unlocked_and_loses_the_group_that_is_no_longer_listed(target):
    target.run("adduser ann users")
    role(target, "lab_users", lab_users=["ann"]).passed().said("unlock the account")
    assert target.log_in("ann", "id -Gn").stdout == "ann users\n"


def test_the_account_that_runs_ansible_is_never_locked(target):
    role(target, "lab_users", lab_users=[{"name": "operator1", "state": "absent"}]).failed("would lock out")
