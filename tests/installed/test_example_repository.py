"""examples/infra, by the commands of its README."""

import base64
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import yaml
from hosts import Sandbox, collection, standin
from hosts.playbook import ROOT


def test_the_example_sets_a_host_up_with_the_key_from_its_vault(tmp_path):
    infra = shutil.copytree(ROOT / "examples/infra", tmp_path / "infra")
    needs = infra / "requirements.yml"
    needs.write_text(needs.read_text().replace("https://example.org/gpunode/", f"file://{tmp_path}/"))
    collection.repository(tmp_path)
    (tmp_path / "password").write_text("only for this test")
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    env |= {"ANSIBLE_VAULT_PASSWORD_FILE": str(tmp_path / "password")}

    def run(command):
        done = subprocess.run(command, shell=True, cwd=infra, env=env, input="", capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    with Sandbox.temporary() as host:
        standin.install(host, 2)
        standin.install_libcuda(host)
        (infra / "host_vars").mkdir()
        (infra / "host_vars/trainer1.yml").write_text(f"ansible_ssh_args: -F {host.ssh_config}\n")
        run("ansible-galaxy collection install -r requirements.yml && ./new-vault")
        key = yaml.safe_load(run("ansible-vault view group_vars/accelerated/vault.yml"))["vault_munge_key"]
        assert key not in run("ansible-playbook scheduler.yml --limit trainer1 -v")
        assert base64.b64decode(host.run("base64 /etc/munge/munge.key").stdout) == base64.b64decode(key)
        assert host.run("sinfo -h -o '%P %l'").stdout == "short* 4:00:00\nlong infinite\n"
        run("ansible-playbook health.yml --limit trainer1")
    assert json.loads((infra / "gpunode-report/report.json").read_text())["status"] == "passed"
