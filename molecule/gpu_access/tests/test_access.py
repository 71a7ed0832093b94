"""Who can open the two GPUs. The tests depend on their order, and need systemd."""

import pytest
from hosts.base import wait_for
from hosts.playbook import IN_CLONE, play
from hosts.report import verify

SETTINGS = {"gpu_access_only_through_slurm": True, "gpu_access_exempt_users": ["bob"]}
TRY = "head -c0 /dev/nvidia0 /dev/nvidia1 2>&1"
DESKTOP = "-p PAMName=login -p User=alice -E XDG_SESSION_TYPE=wayland -E XDG_SEAT=seat0 -E XDG_VTNR=3"


def counts(output):
    """Count the denied and the allowed GPUs. A stand-in has no driver, so opening an allowed GPU fails with ENXIO."""
    return output.count("Operation not permitted"), output.count("No such device")


def counts_in_cron_and_at(host):
    host.run(f"rm -f cron at; echo '* * * * * ({TRY}) >cron' | crontab; echo '({TRY}) >at' | at now", user="alice")
    wait_for(lambda: sum(counts(host.run("cat cron at", user="alice", check=False).stdout)) == 4, 200, "both jobs")
    return counts(host.run("crontab -r; cat cron at", user="alice").stdout)


@pytest.fixture(scope="module", params=["now", "after a reboot"])
def server(request, target):
    if request.param != "now":
        request.getfixturevalue("guest").reboot()
        wait_for(lambda: target.run("sinfo -h -o %T", check=False).stdout == "idle\n", 600, "the node to be idle")
    return target


def test_logins_sudo_and_user_services_cannot_open_a_gpu_and_the_terminal_works(server):
    shown = server.log_in("alice", f"tty; {TRY}", "-tt").stdout
    assert (shown[:9], counts(shown)) == ("/dev/pts/", (2, 0))
    assert counts(server.log_in("operator1", f"sudo {TRY}").stdout) == (2, 0)
    service = f"systemd-run --user --quiet --service-type=oneshot sh -c '({TRY}) >service'; cat service"
    assert counts(server.log_in("alice", service).stdout) == (2, 0)


def test_cron_and_at_jobs_cannot_open_a_gpu(server):
    assert counts_in_cron_and_at(server) == (4, 0)


def test_a_job_opens_only_its_own_gpu(server):
    assert counts(server.log_in("alice", f"srun --gpus=1 {TRY}").stdout) == (1, 1)


def test_an_exempt_user_can_open_both_gpus(server):
    assert counts(server.log_in("bob", TRY).stdout) == (0, 2)


def test_the_playbooks_pass_from_a_login(server):
    assert server.run("nvidia-smi -L", check=False).stdout == "No devices were found\n"
    play(server, env=IN_CLONE, gpunode_force_proof=True, **SETTINGS).passed().said("Only jobs can open the GPUs")
    found = verify(server, env=IN_CLONE).passed().findings
    assert [found[check]["status"] for check in ("gpu.driver", "gpu.access", "slurm.job")] == ["passed"] * 3


def test_only_the_desktop_session_can_open_the_gpus(guest):
    guest.run("touch /etc/systemd/system/display-manager.service")
    assert counts(guest.run(f"systemd-run --quiet --wait --pipe {DESKTOP} {TRY}", check=False).stdout) == (0, 2)
    assert counts(guest.log_in("operator1", TRY).stdout) == (2, 0)
    assert counts(guest.log_in("alice", TRY).stdout) == (2, 0)


def test_an_exemption_reaches_a_login_that_is_open_and_the_group_docker_is_reported(target):
    target.run("groupadd -f docker; adduser alice docker")
    exempt = play(target, "--tags=access", env=IN_CLONE, **SETTINGS | {"gpu_access_exempt_users": ["operator1"]})
    exempt.passed().said("docker can still reach every GPU: alice")
    assert counts(target.run(TRY, check=False).stdout) == (0, 2)
    play(target, "--tags=access", env=IN_CLONE, **SETTINGS).passed()
    assert counts(target.run(TRY, check=False).stdout) == (2, 0)


def test_uninstall_lifts_the_restriction_from_open_logins_and_from_cron_and_at(target):
    play(target, playbook="playbooks/uninstall.yml", env=IN_CLONE).passed()
    assert counts(target.run(TRY, check=False).stdout) == (0, 2)
    assert counts_in_cron_and_at(target) == (0, 4)
    assert target.run("find /etc/systemd /run/systemd/system -name '*gpunode*'").stdout == ""
