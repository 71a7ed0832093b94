"""What bin/setup says before it starts Ansible, and how its terminal output treats several hosts."""

import subprocess
import sys
from types import SimpleNamespace

import pytest
from hosts.playbook import ROOT

from plugins.callback.terminal import CallbackModule


def run_setup(*words):
    return subprocess.run([ROOT / "bin/setup", *words], capture_output=True, text=True, check=False)


@pytest.mark.parametrize("words", [["--help"], ["help"], ["verify", "-h"]])
def test_the_help_has_a_line_for_each_playbook(words):
    done = run_setup(*words)
    described = {line.split()[0] for line in done.stdout.splitlines() if len(line.split()) > 3}
    assert done.returncode == 0
    assert described >= {path.stem for path in ROOT.glob("playbooks/*.yml")}
    assert max(map(len, done.stdout.splitlines())) <= 80


@pytest.mark.parametrize(
    ("word", "meant"), [("verfy", "verify"), ("Verify.yml", "verify"), ("rotate-key", "rotate_key"), ("$(x)", "")]
)
def test_an_unknown_word_gets_a_suggestion(word, meant):
    done = run_setup(word)
    guess = f" Did you mean: bin/setup {meant}?" if meant else ""
    assert (done.returncode, done.stderr) == (
        1,
        f"error: There is no playbook '{word}'.{guess} bin/setup --help lists them.\n",
    )


def test_a_note_that_all_hosts_share_is_shown_once(monkeypatch):
    callback, shown = CallbackModule(), []
    monkeypatch.setattr(callback, "show", lambda text, *_color, **_indent: shown.extend(text.strip().splitlines()))
    task = SimpleNamespace(_uuid=1, name="Show the summary", action="gpunode.hpc.internal_summary")
    for name in "ab":
        host = SimpleNamespace(get_name=lambda name=name: name)
        callback.v2_runner_on_start(host, task)
        callback.v2_runner_on_ok(
            SimpleNamespace(_task=task, _host=host, _result={"msg": [f"GPUs of {name}", "A note"]})
        )
    callback.v2_playbook_on_task_start(task, False)
    assert shown == ["Summary on a, b:", "A note", "Summary on a:", "GPUs of a", "Summary on b:", "GPUs of b"]


def settings_file(folder):
    command = [sys.executable, ROOT / "bin/settings-file", folder]
    return subprocess.run(command, capture_output=True, text=True, check=False)


@pytest.mark.parametrize(
    ("name", "content", "is_loaded"),
    [
        ("settings.yml", b"$ANSIBLE_VAULT;1.1;AES256\n3030\n", True),
        ("settings.yml", b"# mine\rgpu_monitor_interval: 5\r", True),
        ("settings.yml", b"munge_key: !vault |\n  x\n", True),
        ("Settings.yaml", b"\xef\xbb\xbfgpu_monitor_interval: 5", True),
        ("settings.yml", b"---\n# gpu_monitor_interval: 5\n", False),
    ],
)
def test_a_settings_file_is_loaded_unless_it_is_empty(tmp_path, name, content, is_loaded):
    (tmp_path / name).write_bytes(content)
    done = settings_file(tmp_path)
    assert (done.returncode, done.stdout) == (0, f"{tmp_path / name}\n" * is_loaded)


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("ln -s /gone settings.yml", "It is a link to /gone"),
        ("echo gpu_monitor_interval=5 >settings.yml", "'name: value'"),
        ("echo 'a: [' >settings.yml", "not valid YAML"),
        ("touch settings.yml settings.yaml", "both exist"),
    ],
)
def test_a_settings_file_that_cannot_be_loaded_is_refused(tmp_path, script, message):
    subprocess.run(script, shell=True, cwd=tmp_path, check=True)
    done = settings_file(tmp_path)
    assert (done.returncode, message in done.stderr) == (1, True)
