"""A new role and a new version of the command, each on a host with jobs. The tests depend on their order."""

import json
import shutil

import pytest
from hosts import jobs
from hosts.base import wait_for
from hosts.monitor import gpunode
from hosts.playbook import ROOT, play

ENTRY = """
- name: Greeting
  ansible.builtin.include_role: {name: gpunode.hpc.greeting, tasks_from: "{{ __site_phase }}", apply: {tags: hello}}
  when: "'greeting' in __site_plan.features"
  tags: hello
"""
ROLE = {
    "tasks/preflight.yml": """
- set_fact:
    greeting_slurm_contribution:
      config: {MaxJobCount: 4321}
      scripts: {Prolog: "{{ lookup('template', 'prolog.j2') }}"}
""",
    "templates/prolog.j2": "#!/bin/sh\n{{ greeting_command | default('echo role >>/tmp/prologs') }}\n",
    "tasks/main.yml": "- copy: {dest: /etc/greeting, content: hello}",
    "tasks/verify.yml": """
- stat: {path: /etc/greeting}
  register: __greeting_file
- assert: {that: __greeting_file.stat.exists, success_msg: It says hello, fail_msg: It is gone.}
  register: greeting_result
""",
    "meta/report.yml": "{check: greeting.file, title: The greeting is there, fix: Run site.yml.}",
    "tasks/uninstall.yml": "- file: {path: /etc/greeting, state: absent}",
}
SITE = {
    "slurm_single_node_config": jobs.WIDE | {"Prolog": "/etc/slurm/site.sh"},
    "slurm_single_node_files": [{"name": "site.sh", "content": "#!/bin/sh\necho site >>/tmp/prologs"}],
    "gpu_monitor_interval": 1,
}
UNTOUCHED = """
cat /run/slurmctld/slurmctld.pid /run/slurmd.pid; find /etc/slurm /var/lib/gpunode/*slurm* -printf '%p %T@\\n'
grep -ciE 'reconfig|reservation|gpunode-proof' /var/log/slurm/slurmctld.log || true
"""


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clone") / "hpc"
    shutil.copytree(ROOT, folder, symlinks=True, ignore=shutil.ignore_patterns(".*", "tests"))
    for name, text in ROLE.items():
        (folder / "roles/greeting" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "roles/greeting" / name).write_text(text)
    with open(folder / "playbooks/tasks/features.yml", "a") as features:
        features.write(ENTRY)
    return folder


@pytest.fixture(scope="module")
def run(host, clone):
    return lambda *words, **options: play(host, *words, cwd=clone, **{"gpunode_features": "hello", **SITE, **options})


def prologs_of_a_job(host):
    host.run("rm -f /tmp/prologs")
    host.run("srun true", user="alice")
    return host.run("cat /tmp/prologs").stdout.split()


def test_under_a_strict_umask_users_still_see_the_busy_gpus(host):
    host.write("/etc/sudoers.d/umask", "Defaults umask=0077\n", "440")
    play(host, **SITE).passed()
    with jobs.none_lost(host):
        assert [gpu["state"] for gpu in gpunode(host, "status")["gpus"]] == ["allocated"] * 2
        # An earlier release left this mode behind.
        host.run("chmod 700 /var/lib/gpunode")
        assert "You may not read /var/lib/gpunode" in host.run("gpunode", user="alice", check=False).stderr
        play(host, **SITE).passed()
        assert "0 of 2 GPUs free" in host.run("gpunode", user="alice").stdout


def test_a_roles_prolog_and_key_take_effect_beside_the_sites(host, run):
    with jobs.none_lost(host):
        run().passed().said("Write /etc/slurm/gpunode-greeting-prolog")
    assert (prologs_of_a_job(host), jobs.setting(host, "MaxJobCount")) == (["role", "site"], "4321")
    assert run().passed().changed == 0


def test_a_run_without_the_role_keeps_its_prolog(host, run):
    assert run(gpunode_features="").passed().changed == 0
    run("--tags", "hello").passed().said("Run again with the tag slurm too")


def test_a_roles_prolog_is_checked_and_rolled_back_like_the_sites(host, run):
    assert run(greeting_command="if true").failed("gpunode-greeting-prolog has a syntax error").changed == 0
    run(greeting_command="exit 1").failed("The previous files are back, and Slurm runs on them")
    assert prologs_of_a_job(host) == ["role", "site"]


def test_a_roles_check_reaches_the_report(host, run, tmp_path):
    def finding():
        run(playbook="playbooks/verify.yml", host_report_dir=str(tmp_path), host_report_require="greeting")
        found = json.loads((tmp_path / "report.json").read_text())["hosts"][0]["findings"]
        return [
            [each[key] for key in ("title", "status", "evidence", "cure")]
            for each in found
            if each["check"] == "greeting.file"
        ]

    assert finding() == [["The greeting is there", "passed", ["It says hello"], ""]]
    host.run("rm /etc/greeting")
    assert finding() == [["The greeting is there", "failed", ["It is gone."], "Run site.yml."]]


def test_a_new_version_of_the_command_leaves_slurm_and_running_commands_alone(host, clone, run):
    def upgrade():
        with open(clone / "plugins/module_utils/app/commands/usage.py", "a") as source:
            source.write("# A comment.\n")
        done = run().passed().said("Install the code of the command gpunode", "in an earlier run")
        assert "planned changes to Slurm" not in done.words

    run().passed()
    loop = "while [ ! -e /tmp/stop ]; do gpunode status >/dev/null || echo failed; sleep 0.1; done; echo ended"
    with jobs.none_lost(host):
        before = host.run(UNTOUCHED).stdout
        host.run(f"setsid sh -c '{loop}' >/tmp/loop 2>&1 &", user="alice")
        watcher = host.run("setsid gpunode status --watch >/dev/null 2>&1 & echo $!", user="alice").stdout.strip()
        for _version in range(3):
            upgrade()
        assert host.run(f"touch /tmp/stop; {UNTOUCHED}").stdout == before
    assert wait_for(lambda: host.run("cat /tmp/loop").stdout, 30, "the loop to end") == "ended\n"
    # The watcher's version stays, beside the current and the previous one.
    assert len(host.run(f"ls /usr/local/lib/gpunode; kill {watcher}").stdout.split()) == 3
    sampler = "tr '\\0' '\\n' </proc/$(cat /run/gpunode-monitor/sampler.pid)/cmdline | head -1"
    wait_for(
        lambda: host.run(sampler).stdout.strip() in host.run("cat /usr/local/bin/gpunode").stdout, 30, "the sampler"
    )


def test_a_roles_uninstall_runs(host, run):
    run(playbook="playbooks/uninstall.yml", gpunode_features="").passed()
    assert host.run("ls -d /etc/greeting /etc/slurm/gpunode* /usr/local/*/gpunode", check=False).stdout == ""
