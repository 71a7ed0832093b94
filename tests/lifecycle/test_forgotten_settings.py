"""A run that lacks a variable of the last run, and a rollback after a run that was killed."""

import os
import signal

from hosts import jobs
from hosts.base import wait_for
from hosts.playbook import play, role, start

BASE = {"slurm_single_node_config": jobs.WIDE}


def test_a_dropped_variable_of_any_role_is_named_once_and_records_are_kept(host):
    play(host, **BASE, gpu_monitor_idle_warn_after="1h", gpu_monitor_retention_days=3000).passed()
    warning = "The last run set gpu_monitor_idle_warn_after, and this run does not"
    play(host, "--check", **BASE).passed().said(warning)
    role(host, "gpu_monitor").passed().said(warning, "gpu_monitor_retention_days=3000. That stays")
    assert "The last run set" not in play(host, **BASE, gpu_monitor_interval=5).passed().words
    assert "retention_days = 3000" in host.run("cat /etc/gpunode/monitor.ini").stdout
    explicit = play(host, **BASE, gpu_monitor_interval=10, gpu_monitor_retention_days=400).passed()
    assert "The last run set" not in explicit.words
    assert "retention_days = 400" in host.run("cat /etc/gpunode/monitor.ini").stdout


def test_a_rollback_after_a_killed_run_goes_to_the_last_finished_one(host, site):
    for hours in ("1h", "2h"):
        site(default_time=hours).passed()
    controller = site(default_time="3h", runner=start)
    wait_for(lambda: not host.run("grep DefaultTime=180 /etc/slurm/slurm.conf", check=False).returncode, 90, "the file")
    os.killpg(controller.pid, signal.SIGKILL)
    controller.communicate()
    site(playbook="playbooks/rollback.yml").passed()
    assert host.run("sinfo -h -o %L").stdout == "2:00:00\n"
