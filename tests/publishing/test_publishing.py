"""What Galaxy, ansible-doc and ansible-builder make of the built collection."""

import json
import os
import re
import shutil
import subprocess
import tarfile

import pytest
from hosts import collection
from hosts.playbook import ROOT


def run(*argv, cwd):
    tools = collection.tools_of("publishing")
    env = os.environ | {"PATH": f"{tools}:{os.environ['PATH']}", "ANSIBLE_COLLECTIONS_PATH": str(cwd)}
    done = subprocess.run([tools / argv[0], *argv[1:]], cwd=cwd, env=env, input="", capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


@pytest.fixture(scope="module")
def tarball(tmp_path_factory):
    built = collection.tarball(tmp_path_factory.mktemp("built"))
    run("ansible-galaxy", "collection", "install", built, cwd=built.parent)
    return built


def test_galaxy_imports_the_tarball_without_a_warning(tarball):
    done = run("python", "-m", "galaxy_importer.main", tarball, cwd=tarball.parent)
    assert "Importer processing completed successfully" in done.stdout
    assert not re.findall(r"^(?:WARNING|ERROR).*", done.stdout + done.stderr, re.MULTILINE)


def test_the_tarball_has_no_tests_and_no_symlinks(tarball):
    with tarfile.open(tarball) as archive:
        assert not [each.name for each in archive if each.issym() or each.name.startswith(("tests", "molecule", "."))]


@pytest.mark.parametrize(("kind", "folder"), [("module", "modules"), ("filter", "filter"), ("lookup", "lookup")])
def test_every_plugin_is_documented(tarball, kind, folder):
    names = {f"gpunode.hpc.{path.stem}" for path in (ROOT / "plugins" / folder).glob("*.py")}
    found = json.loads(run("ansible-doc", "--json", "--type", kind, *names, cwd=tarball.parent).stdout)
    assert set(found) == names
    for name, page in found.items():
        assert all([page["doc"]["description"], page["examples"]]), name
        assert all(option["description"] for option in page["doc"].get("options", {}).values()), name
    assert {path.name for path in ROOT.glob("plugins/action/*.py")} < {
        path.name for path in ROOT.glob("plugins/modules/*")
    }


def test_every_role_and_every_variable_that_it_reads_is_documented(tarball):
    roles = sorted(path.name for path in (ROOT / "roles").iterdir())
    found = json.loads(
        run(
            "ansible-doc", "--json", "-t", "role", *(f"gpunode.hpc.{name}" for name in roles), cwd=tarball.parent
        ).stdout
    )
    documented = {name for role in found.values() for name in role["entry_points"]["main"]["options"]}
    files = [*ROOT.glob("roles/*/[tv]*/**/*.yml"), *ROOT.glob("playbooks/*.yml"), *ROOT.glob("playbooks/tasks/*")]
    pattern = rf"(?<![\w.])(?<!step: )(?:gpunode|{'|'.join(set(roles) - {'common'})})_\w+(?![\w']|: )"
    read = {name for path in files for name in re.findall(pattern, path.read_text())}
    assert len(found) == len(roles)
    outputs = {f"{role}_{output}" for role in roles for output in ("plan", "upgrade_plan", "result")}
    assert read - documented - outputs - set(roles) == set()


def test_the_execution_environment_gets_the_collection_and_what_it_needs(tarball, tmp_path):
    shutil.copy(ROOT / "execution-environment.yml", tmp_path)
    (tmp_path / "dist").mkdir()
    shutil.copy(tarball, tmp_path / "dist")
    run("ansible-builder", "create", cwd=tmp_path)
    run(
        "ansible-galaxy",
        "collection",
        "install",
        "-r",
        "requirements.yml",
        "-p",
        tmp_path,
        cwd=tmp_path / "context/_build",
    )
    assert "netaddr" in run("ansible-builder", "introspect", tmp_path, cwd=tmp_path).stdout
