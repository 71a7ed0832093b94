"""What other roles add to Slurm, beside the site's own keys and scripts."""

import subprocess

import pytest
from builders import Planned
from monitored import node

from plugins.module_utils.errors import Refusal

SCRIPT = "#!/bin/sh\ntrue\n"


def plan(variables=None, system=None, **by_role):
    contributed = {f"{role}_slurm_contribution": each for role, each in by_role.items()}
    return Planned(variables, run={"contributed": contributed}, **system or {})


def test_keys_files_and_a_script_are_written():
    files = [{"name": "a.conf", "content": "x"}]
    planned = plan(disk={"config": {"TmpFS": "/big"}, "files": files, "scripts": {"taskepilog": SCRIPT}})
    assert (planned.conf["tmpfs"], planned.files["/etc/slurm/a.conf"]) == ("/big", "x\n")
    assert planned.files[planned.conf["taskepilog"]] == SCRIPT


def test_a_contribution_stays_until_its_role_withdraws_it():
    system = plan(disk={"scripts": {"Prolog": SCRIPT}}).applied()
    assert plan(system=system).plan["files"] == plan(system=system).plan["obsolete"] == []
    withdrawn = plan(system=system, disk={})
    assert withdrawn.conf == Planned().conf
    assert sorted(withdrawn.plan["obsolete"]) == [
        "/etc/slurm/gpunode-disk-prolog",
        "/etc/slurm/gpunode-every-prolog.sh",
    ]


def test_the_sites_value_wins_and_lists_are_merged():
    keys = {"KillWait": 5, "SchedulerParameters": "bf_interval=9,defer"}
    conf = plan({"config": {"KillWait": 7, "SchedulerParameters": "bf_interval=3"}}, one={"config": keys}).conf
    assert (conf["killwait"], conf["schedulerparameters"]) == ("7", "bf_interval=3,defer")


@pytest.mark.parametrize(
    ("by_role", "message"),
    [
        ({"a": {"config": {"KillWait": 1}}, "b": {"config": {"KillWait": 2}}}, "role a sets KillWait=1, and b sets"),
        (dict.fromkeys("ab", {"files": [{"name": "x", "content": "x"}]}), "Both the role a and the role b add x"),  # noqa: RUF024
        ({"a": {"config": {"Prolog": "/x"}}}, r"a_slurm_contribution\.config\.Prolog is '/x'"),
        ({"a": {"scripts": {"Prolog": "true"}}}, "begins with #!"),
        ({"a": {"script": {}}}, "use config, files, scripts"),
    ],
)
def test_refusals(by_role, message):
    with pytest.raises(Refusal, match=message):
        plan(**by_role)


def run_scripts(folder, key, failing=""):
    """Run the script that slurm.conf names, and return its status and the order in which the others ran."""

    def script(name):
        return f"#!/bin/sh\necho {name}\nexit {3 if name == failing else 0}\n"

    variables = {"config": {key: f"{folder}/the site's/*.sh"}}
    planned = plan(variables, {"config_dir": str(folder)}, **{role: {"scripts": {key: script(role)}} for role in "ba"})
    texts = {f"{folder}/the site's/{name}.sh": script(name) for name in "yz"}
    (folder / "the site's").mkdir()
    for path, text in (texts | planned.files).items():
        if path.startswith(str(folder)):
            (folder / path).write_text(text)
            (folder / path).chmod(0o755)
    assert f"{key}={folder}/gpunode-every-{key.lower()}.sh" in planned.files[f"{folder}/slurm.conf"]
    done = subprocess.run([folder / f"gpunode-every-{key.lower()}.sh"], capture_output=True, text=True, check=False)
    return done.returncode, "".join(done.stdout.split())


@pytest.mark.parametrize(
    ("key", "failing", "result"),
    [
        ("Prolog", "", (0, "abzy")),
        ("Prolog", "a", (3, "a")),
        ("TaskProlog", "z", (3, "abz")),
        ("Epilog", "", (0, "zyba")),
        ("Epilog", "z", (3, "zyba")),
        ("Epilog", "b", (3, "zyba")),
    ],
)
def test_prologs_stop_at_a_failure_and_epilogs_all_run(tmp_path, key, failing, result):
    assert run_scripts(tmp_path, key, failing) == result


def test_a_prolog_in_an_included_file_runs_too_and_does_not_override_the_others():
    files = [{"name": "site.conf", "content": "MaxJobCount=9\n prolog = /opt/mine # ours\n", "include": True}]
    planned = plan({"files": files}, a={"scripts": {"Prolog": SCRIPT}})
    assert "run /opt/mine\n" in planned.files[planned.conf["prolog"]]
    assert [line for line in planned.files["/etc/slurm/site.conf"].splitlines() if line[0] != "#"] == ["MaxJobCount=9"]


def test_the_sites_health_check_runs_beside_the_one_for_the_gpus():
    config = {"HealthCheckProgram": "/usr/sbin/nhc"}
    planned = Planned({"config": config})
    assert "run /usr/sbin/nhc\nrun /etc/slurm/gpunode-health.sh\n" in planned.files[planned.conf["healthcheckprogram"]]
    assert "gpunode health" in planned.files["/etc/slurm/gpunode-health.sh"]
    assert node(config=config).has_health_check
    assert Planned({"config": config, "health_interval": 0}).conf["healthcheckprogram"] == "/usr/sbin/nhc"


def test_the_script_that_runs_the_others_is_neither_suggested_nor_run_by_itself():
    system = Planned({"config": {"Epilog": "/opt/mine"}}).applied()
    system["files"]["/etc/slurm/slurm.conf"]["content"] += "MaxJobCount=7\n"
    with pytest.raises(Refusal, match="MaxJobCount") as refused:
        Planned({"config": {"Epilog": "/opt/mine"}}, **system)
    assert "log" not in str(refused.value)
    assert Planned({"config": {"Epilog": "/etc/slurm/gpunode-every-epilog.sh"}}).conf == Planned().conf
