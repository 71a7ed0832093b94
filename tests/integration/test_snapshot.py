"""A fresh host is captured, its files are previewed without it, and site.yml then writes just those."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from hosts import equipment, standin
from hosts.playbook import ROOT, play, role

from plugins.module_utils.system.managed import HEADER

VARIABLES = {"slurm_single_node_max_time": "2d", "slurm_single_node_shards": 2}


@pytest.fixture(scope="module")
def snapshot(host, tmp_path_factory):
    equipment.two_sockets(host)
    host.run("ip link add enx0a1b2c3d4e5f type bridge; ip address add 203.0.113.77/24 dev enx0a1b2c3d4e5f")
    host.write("/etc/apt/sources.list.d/lab.list", "deb http://ann:hunter2@apt.secret-lab.test/debian bookworm main\n")
    folder = tmp_path_factory.mktemp("snapshots")
    assert play(host, playbook="playbooks/snapshot.yml", gpunode_snapshot=str(folder)).passed().changed == 0
    host.run("rm /etc/apt/sources.list.d/lab.list")
    return folder


def preview(folder, inventory, **variables):
    (folder / "hosts").write_text(inventory)
    unreachable = SimpleNamespace(inventory=folder / "hosts")
    return play(unreachable, playbook="playbooks/preview.yml", ansible_ssh_args="-o ProxyCommand=false", **variables)


def test_nothing_in_the_snapshot_identifies_the_host(snapshot):
    everything = "".join(f"{path}{path.read_text()}" for path in snapshot.rglob("*") if path.is_file())
    for secret in (
        "gpu-test",
        "5eed0000",
        "16549230",
        "0a1b2c3d4e5f",
        "203.0.113",
        "hunter2",
        "secret-lab",
        "operator1",
    ):
        assert secret not in everything
    assert "NVIDIA H100" in everything


def test_the_preview_is_what_site_then_writes(host, snapshot, tmp_path):
    run = preview(
        tmp_path,
        "[gpunode]\ninstance\n",
        gpunode_snapshot=str(snapshot),
        gpunode_preview_dir=str(tmp_path),
        **VARIABLES,
    )
    run.passed().said("==> instance:/etc/slurm/gres.conf <==", "Name=shard Count=2", "Install munge")
    previewed = {
        f"/{path.relative_to(tmp_path / 'instance')}": path
        for path in (tmp_path / "instance").rglob("*")
        if path.is_file()
    }
    # The stand-in adapter has no device for a transfer check, so these roles stop after writing their files.
    play(host, gpunode_hardware="none", **VARIABLES).passed()
    for name in ("ofed", "gpudirect"):
        role(host, name)
    written = host.run("grep -rl '^[#-]* Written by gpunode.hpc' -I /etc /usr/local").stdout.split()
    # slurmdbd.conf holds a password, which is made on the host.
    assert sorted(written) == sorted([*previewed, "/etc/slurm/slurmdbd.conf"])
    for name, path in previewed.items():
        real = host.run(f"cat {name}").stdout.replace("gpu-test", "gpu-host")
        for index in range(2):
            real = real.replace(standin.uuid(index), f"GPU-00000000-0000-4000-8000-{index + 1:012x}")
        assert HEADER.sub("", real) == HEADER.sub("", path.read_text())


def test_a_kept_snapshot_of_format_2_previews(tmp_path):
    subprocess.run(["tar", "-xf", ROOT / "tests/fixtures/snapshot-format-2.tar.gz", "-C", tmp_path], check=True)
    run = preview(tmp_path, "[gpunode]\ninstance\n", gpunode_snapshot=str(tmp_path), **VARIABLES)
    run.passed().said("Gres=gpu:h100:2,shard:4", "MaxTime=2880")


def test_a_preview_needs_no_root_and_refuses_what_site_would(snapshot, tmp_path):
    """The user namespace maps no user id, so the process runs as the user nobody. It has no network."""
    shutil.copytree(snapshot, tmp_path / "gpunode-snapshot", symlinks=True)
    command = [
        "unshare",
        "--user",
        "--net",
        Path(sys.executable).parent / "ansible-playbook",
        ROOT / "playbooks/preview.yml",
    ]
    env = os.environ | {"HOME": str(tmp_path)}
    done = subprocess.run(command, cwd=tmp_path, env=env, input="", capture_output=True, text=True, check=False)
    assert "NodeName=gpu-host" in done.stdout, done.stdout + done.stderr
    options = {"gpunode_snapshot": str(snapshot), "slurm_single_node_gpu_count": 8}
    preview(tmp_path, "[gpunode]\ninstance\n", **options).failed("slurm_single_node_gpu_count is 8")
    preview(tmp_path, "[gpunode]\nother\n", **options).failed("holds no snapshot of other")
