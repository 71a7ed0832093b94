import base64
import hashlib
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hosts.playbook import play

KEY = "/etc/munge/munge.key"


@pytest.fixture
def role(host, tmp_path):
    (tmp_path / "play.yml").write_text("- {hosts: all, become: true, gather_facts: false, roles: [gpunode.hpc.munge]}")
    options = {"playbook": tmp_path / "play.yml", "env": {"ANSIBLE_COLLECTIONS_PATH": "collections"}}
    return lambda *arguments, **variables: play(host, *arguments, **options, **variables)


def checksum(host, path=KEY):
    return host.run(f"sha256sum {path}").stdout.split()[0]


def test_a_key_that_was_copied_in_before_the_install_is_kept(host, role):
    key = os.urandom(64)
    host.write(KEY, key, "400")
    role().passed()
    assert checksum(host) == hashlib.sha256(key).hexdigest()


def test_a_missing_key_is_generated_and_an_existing_one_kept(host, role):
    host.run(f"rm {KEY}")
    role().passed()
    first = checksum(host)
    host.run(f"chown root {KEY}; chmod 644 {KEY}")
    role().passed()
    assert (checksum(host), host.run(f"stat -c '%a %U:%G' {KEY}").stdout) == (first, "400 munge:munge\n")


def test_a_key_in_use_is_replaced_only_on_request_and_never_shown(host, role, tmp_path):
    key = b" \r\n" + os.urandom(200) + b"\n"
    path, password = tmp_path / "munge.key", tmp_path / "password"
    path.write_bytes(key)
    password.write_text("test")
    vault = ["--vault-password-file", password]
    subprocess.run([Path(sys.executable).with_name("ansible-vault"), "encrypt", *vault, path], check=True, input=b"")
    old, credential = checksum(host), host.run("munge -n").stdout

    refused = role(*vault, "-vvv", munge_key_file=str(path)).failed("munge_replace_key=true")
    assert checksum(host) == old
    replaced = role(*vault, "-vvv", "--diff", munge_key_file=str(path), munge_replace_key=True).passed()
    assert checksum(host) == hashlib.sha256(key).hexdigest()
    assert checksum(host, f"{KEY}.*~") == old
    assert host.run("unmunge", stdin=credential.encode(), check=False).returncode

    encoded = base64.b64encode(key).decode()
    (tmp_path / "vars.yml").write_text(f"munge_key: {encoded}")
    same = role("-vvv", "--diff", "-e", f"@{tmp_path}/vars.yml").passed()
    assert same.changed == 0
    assert encoded[8:40] not in refused.output + replaced.output + same.output
