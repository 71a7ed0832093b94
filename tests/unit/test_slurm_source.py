"""Where a host's Slurm comes from, the steps of an upgrade, and what is known about security."""

import os

import builders
import pytest
from fake_slurm import FakeSlurm

from plugins.module_utils.build import recipe
from plugins.module_utils.errors import Refusal
from plugins.module_utils.slurm import releases
from plugins.module_utils.slurm.answers import Job
from plugins.module_utils.slurm.apply import switch
from plugins.module_utils.slurm.maintenance import upgrade
from plugins.module_utils.system import host
from plugins.plugin_utils import shipped
from plugins.plugin_utils.slurm import source

CONF = builders.on_disk(**{"slurm.conf": "ClusterName=lab\n"})


def new_host(builds_by_default=False, **more):
    return builders.host(installed=False, origin=builders.origin(builds_by_default=builds_by_default), **more)


def built(variables, own, lead=None):
    recipes = source.plan_install(variables, {"slurm": own}, lead or own)["recipes"]
    assert not recipes or recipe.normalise_all(recipes)
    return [each["version"] for each in recipes]


def upgrade_from(version, variables=None, **origin):
    own = builders.host(version=version, files=CONF, origin=builders.origin(**origin))
    return source.plan_upgrade({"upgrade_wait": "60", **(variables or {})}, {"slurm": own}, own)


@pytest.mark.parametrize(
    ("release", "builds"),
    [
        ({"ID": "debian", "VERSION_ID": "13"}, False),
        ({"ID": "ubuntu", "ID_LIKE": "debian", "VERSION_ID": "26.04"}, True),
        ({"ID": "rocky", "ID_LIKE": "rhel centos fedora", "VERSION_ID": "10.1"}, True),
        ({"ID": "rhel", "ID_LIKE": "fedora", "VERSION_ID": "9.6"}, True),
    ],
)
def test_ubuntu_and_enterprise_linux_build_by_default(monkeypatch, release, builds):
    monkeypatch.setattr(host, "os_release", lambda: release)
    system = host.for_this_system(shipped.table("slurm_single_node", "systems"))
    assert (system.get("source") == "upstream") == builds
    assert any("munge" in name for name in system["for_build"])


@pytest.mark.parametrize(
    ("variables", "by_default", "versions"),
    [
        ({}, False, []),
        ({}, True, ["26.05.5"]),
        ({"source": " Upstream"}, False, ["26.05.5"]),
        ({"source": "distribution"}, True, []),
        ({"version": "24.11"}, False, ["24.11.5"]),
        (
            {"source": {"url": "https://example.org/slurm-26.11.1.tar.bz2", "sha256": "a" * 64}, "version": "26.11"},
            False,
            ["26.11.1"],
        ),
    ],
)
def test_the_variables_choose_what_a_new_host_builds(variables, by_default, versions):
    assert built(variables, new_host(by_default)) == versions


def test_a_host_that_has_a_slurm_keeps_it():
    assert built({"source": "upstream"}, builders.host(origin=builders.origin(builds_by_default=True))) == []


def test_a_new_node_follows_its_controller():
    assert built({}, new_host(True), builders.host()) == []
    assert built({}, new_host(), builders.host(version="24.11.5", origin=builders.origin(is_built=True))) == ["24.11.5"]


def test_a_queue_that_an_uninstall_left_gets_a_slurm_that_can_read_it():
    assert built({}, new_host(True, version="23.11", state_version=40)) == []
    assert built({}, new_host(False, version="24.11", state_version=45)) == ["26.05.5"]


@pytest.mark.parametrize(
    ("variables", "said"),
    [
        ({"source": "epel"}, "slurm_single_node_source.*epel"),
        ({"version": "25.05"}, "slurm_single_node_version.*checksum is not known"),
        ({"version": "24.11", "source": "distribution"}, "only one version"),
    ],
)
def test_a_wrong_variable_is_named(variables, said):
    with pytest.raises(Refusal, match=said):
        built(variables, new_host())


@pytest.mark.parametrize(
    ("version", "steps"),
    [
        ("21.08.5", ["23.02.7", "24.11.5", "26.05.5"]),
        ("22.05.9", ["23.02.7", "24.11.5", "26.05.5"]),
        ("23.11.4", ["24.11.5", "26.05.5"]),
        ("24.11.5", ["26.05.5"]),
        ("25.11.2", ["26.05.5"]),
    ],
)
def test_an_upgrade_takes_only_steps_that_slurm_allows_and_waits_only_before_several(version, steps):
    planned = upgrade_from(version)
    assert [each["version"] for each in planned["recipes"]] == steps
    assert len(recipe.normalise_all(planned["recipes"])) == len(steps)
    assert any("wait" in change for change in planned["changes"]) == (len(steps) > 1)


def test_after_the_last_step_only_the_packages_are_left_to_remove():
    assert upgrade_from("26.05.5", is_built=True)["changes"] == []
    assert upgrade_from("26.05.5", is_built=True, packages={"slurmd": "1"})["changes"] == ["Remove the packages slurmd"]


@pytest.mark.parametrize(
    ("version", "variables", "said"),
    [
        ("25.11.2", {"version": "24.11"}, "no way to it from Slurm 25.11.2"),
        ("26.05.6", {}, "no way to it from Slurm 26.05.6"),
        ("24.11.5", {"prefix": "/opt/slurm"}, "slurm_single_node_prefix"),
        ("24.11.5", {"source": "distribution"}, "slurm_single_node_source"),
        ("24.11.5", {"upgrade_wait": "soon"}, "slurm_single_node_upgrade_wait"),
    ],
)
def test_an_upgrade_that_cannot_work_is_refused(version, variables, said):
    with pytest.raises(Refusal, match=said):
        upgrade_from(version, variables)


def test_a_job_counts_as_old_as_the_slurm_that_started_it():
    blank = Job(*[None] * len(Job._fields))
    early, late = blank._replace(id=1, start=100), blank._replace(id=2, start=300)
    assert upgrade.too_old([early, late], [(200.0, "23.11.4")], "24.11.5", "26.05.5") == [early]
    assert upgrade.too_old([early, late], [], "23.11.4", "26.05.5") == [early, late]
    assert upgrade.too_old([early, late], [], "24.11.5", "26.05.5") == []


@pytest.mark.parametrize(
    ("version", "system", "package", "said"),
    [
        ("21.08.5", "ubuntu 22", "21.08.5-2ubuntu1", "any user become root"),
        ("22.05.9", "rocky 9", "22.05.9-1.el9", "CVE-2023-41914"),
        ("22.05.8", "debian 12", "22.05.8-4+deb12u3", "holes (CVE-2026-65107 and others), and has been out of support"),
        ("24.11.5", "debian 13", "24.11.5-4", "holes (CVE-2026-65107 and others)."),
        ("24.11.5", "debian 13", None, "out of support since 2026-05"),
        ("25.11.2", "ubuntu 26", "25.11.2-1", "holes (CVE-2026-65107 and others)."),
        ("24.11.5", "debian 13", "24.11.5-4+deb13u1", None),
        ("26.05.5", "ubuntu 24", None, None),
    ],
)
def test_holes_and_the_end_of_support_allow_for_backports(version, system, package, said):
    found = releases.concerns(version, system, package, "2027-01")
    assert said in found if said else found is None


def test_the_summary_names_a_hole_and_the_command():
    assert "bin/setup upgrade_slurm" in builders.Planned(version="23.11.4").notes


@pytest.mark.parametrize(("distribution", "count"), [("Ubuntu", 1), ("Rocky", 1), ("Debian", 0)])
def test_offline_hosts_get_the_source_if_they_would_build(distribution, count):
    assert len(source.downloads({}, distribution, False)) == count


def test_an_upgrade_is_not_undone_if_a_dead_slurmctld_has_accepted_a_job(tmp_path):
    slurm = FakeSlurm({"/etc/slurm/slurm.conf": f"StateSaveLocation={tmp_path}\n"})
    for age, name in enumerate(("hash.2/job.12", "backup", "hash.1/job.11")):
        (tmp_path / name).mkdir(parents=True)
        os.utime(tmp_path / name, (0, 100 - age))
    replaced = {"backups": {"slurmctld": str(tmp_path / "backup")}}
    assert "job 12 arrived" in switch.why_not_back(slurm, replaced, {"11": ["PENDING", "None"]})
    (tmp_path / "hash.2/job.12").rmdir()
    assert switch.why_not_back(slurm, replaced, {"11": ["PENDING", "None"]}) is None
