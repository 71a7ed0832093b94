"""Inventories and variables give the same preview, whatever their format, encoding and line endings."""

import subprocess
from types import SimpleNamespace

import pytest
from hosts.playbook import IN_CLONE, ROOT, play

BOM = b"\xef\xbb\xbf"
GROUP = b"[gpunode]\ngpu1\n"
CLEAN = b"""slurm_single_node_reserved_memory_mib: 16384
slurm_single_node_shards: 2
slurm_single_node_accounting: true
slurm_single_node_memory_policy: per_node
slurm_single_node_manage_munge: true
nvidia_driver_install: false
"""
TYPED = b"""slurm_single_node_reserved_memory_mib: 16 GiB
slurm_single_node_shards: "2"
slurm_single_node_accounting: "Yes"
slurm_single_node_memory_policy: Per-Node
slurm_single_node_manage_munge: y
nvidia_driver_install: "no"
"""
INI = CLEAN.replace(b": ", b"=").replace(b"16384", b"16G").replace(b"true", b"yes").replace(b"false", b"False")
SAVED = {
    "YAML from Windows": {"hosts": GROUP, "group_vars/gpunode.yml": BOM + TYPED.replace(b"\n", b"\r\n")},
    "INI with CRLF": {"hosts": (GROUP + b"[gpunode:vars]\n" + INI.replace(b"16G", b"16 GiB")).replace(b"\n", b"\r\n")},
    "INI on the host's line": {
        "hosts": BOM + b"# Lab\n" + GROUP[:-1] + b" " + INI.replace(b"\n", b" ").replace(b"=2", b"='2'")
    },
    "a YAML inventory": {"hosts.yml": BOM + b"gpunode:\r\n  hosts:\r\n    gpu1:\r\n", "host_vars/gpu1.yml": TYPED},
}
REFUSED = {
    "a mark before a group": (BOM + GROUP, "begins with a byte order mark"),
    "a mark before a host's variables": (
        BOM + b"gpu1 slurm_single_node_shards=2\n" + GROUP,
        "begins with a byte order mark",
    ),
    "UTF-16": (GROUP.decode().encode("utf-16"), "Save it as plain UTF-8"),
    "a decimal comma": (GROUP[:-1] + b" slurm_single_node_reserved_memory_mib=1,5G", "reserved_memory_mib is '1,5G'"),
    "a misspelt variable": (GROUP[:-1] + b" openmpi_cuda_verison=4", "closest name is openmpi_cuda_version"),
}


@pytest.fixture(scope="module")
def preview(tmp_path_factory):
    snapshot = tmp_path_factory.mktemp("snapshot")
    subprocess.run(["tar", "-xf", ROOT / "tests/fixtures/snapshot-format-1.tar.gz", "-C", snapshot], check=True)

    def run(files, playbook="playbooks/preview.yml", **options):
        folder = tmp_path_factory.mktemp("inventory")
        for name, content in files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_bytes(content)
        done = play(
            SimpleNamespace(inventory=folder / next(iter(files))),
            playbook=playbook,
            gpunode_snapshot=str(snapshot),
            **options,
        )
        done.shown = done.output[done.output.find("==> ") : done.output.find("PLAY RECAP")]
        return done

    return run


@pytest.fixture(scope="module")
def clean(preview):
    return preview({"hosts": GROUP, "group_vars/gpunode.yml": CLEAN}).passed()


def test_a_format_1_snapshot_previews_every_role(clean):
    clean.said(
        "RealMemory=49152 Gres=gpu:h100:2,shard:4", "slurmdbd", "90-gpunode-rdma.conf <==", "nearest-adapters <=="
    )


@pytest.mark.parametrize("way", SAVED)
def test_each_way_of_saving_the_variables_gives_the_same_files(preview, clean, way):
    assert preview(SAVED[way]).passed().shown == clean.shown


@pytest.mark.parametrize("way", REFUSED)
def test_a_malformed_inventory_is_refused_with_the_cause(preview, way):
    preview({"hosts": REFUSED[way][0]}).failed(REFUSED[way][1])


def test_an_unknown_variable_warns_unless_it_is_declared_foreign(preview):
    others = {"slurm_single_node_reserved_memory": 1, "munge_keys": 1, "gpunode_foreign_variables": "munge_*"}
    run = preview({"hosts": GROUP}, **others).passed().said("closest name is slurm_single_node_reserved_memory_mib")
    assert "munge_keys" not in run.output


def test_an_imported_role_checks_its_own_names_before_it_reaches_the_host(preview, tmp_path):
    (tmp_path / "own.yml").write_text("- {hosts: all, gather_facts: false, roles: [gpunode.hpc.munge]}")
    run = preview({"hosts": GROUP}, tmp_path / "own.yml", env=IN_CLONE, munge_key_fiel="x", ofed_sorce="x")
    assert "ofed_sorce" not in run.failed("munge_key_fiel is not a variable", "closest name is munge_key_file").output
