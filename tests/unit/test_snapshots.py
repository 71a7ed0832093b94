import json
import re
import subprocess

import pytest
from builders import SHARED, needs_shared, sysfs
from hosts.playbook import ROOT
from hosts.sysfs import Sysfs

from plugins.module_utils.driver.model import DriverFacts
from plugins.module_utils.errors import Refusal
from plugins.module_utils.hardware import smi, topology
from plugins.module_utils.munge.model import MungeFacts
from plugins.module_utils.rdma import observe as rdma
from plugins.module_utils.slurm.model import CurrentConfig, SlurmFacts
from plugins.module_utils.snapshot import hardware
from plugins.module_utils.snapshot.disguise import Disguise
from plugins.plugin_utils import gathering, snapshots
from plugins.plugin_utils.slurm import cluster, host, node


def test_one_thing_gets_one_stand_in():
    uuid = "GPU-9E8682F0-0d01-e118-3a86-008e972bfe2a"
    said = {uuid: [uuid.lower(), "rocex0002c90300a1b2c3", "https://me:pw@lab.test:8/x", "http://deb.debian.org/d"]}
    assert Disguise().data(said) == {
        "GPU-00000000-0000-4000-8000-000000000001": [
            *("gpu-00000000-0000-4000-8000-000000000001", "rocex000000000001"),
            *("https://mirror.example/x", "http://deb.debian.org/d"),
        ]
    }
    assert [*map(Disguise().address, ["127.0.1.1", "10.1.2.3/24", "fd00::7/64"])] == [
        *("127.0.1.1", "198.18.1.1/24", "2001:db8:2::1/64")
    ]


@needs_shared
def test_a_real_report_loses_its_serials_and_keeps_its_gpus():
    for path in SHARED.glob("*/*.xml"):
        before = path.read_text()
        after = Disguise().text(before)
        secrets = re.findall(
            r"<(?:serial|uuid|pdi|gpu_fabric_guid|chassis_serial_number|process_name)>([^<]{6,})", before
        )
        assert not [secret for secret in secrets if secret in after and secret.strip("0x")], path
        assert [gpu | {"uuid": 0} for gpu in smi.parse_report(after).gpus] == [
            gpu | {"uuid": 0} for gpu in smi.parse_report(before).gpus
        ]


def test_the_copy_of_a_bus_gives_the_same_pairs(tmp_path, monkeypatch):
    tree = Sysfs(tmp_path / "host")
    tree.gpu("00/01/02/03")
    tree.gpu("80/81", node=1)
    (tree.adapter("mlx5_0", "00/01/02/04") / "node_guid").write_text("secret")
    monkeypatch.setattr(hardware.host, "in_container", lambda: False)
    texts, links = hardware.copy(tree.root, 5)
    snapshots.write(tmp_path / "copy", texts, links)
    assert "secret" not in "".join(texts.values())
    first, second = (rdma.observe(str(tmp_path / name), tree.gpus) for name in ("host", "copy"))
    assert (second["devices"], second["pairs"]) == (first["devices"], first["pairs"])
    assert [pair["distance"] for pair in second["pairs"]] == ["switch", "system"]


@pytest.mark.parametrize(("texts", "links"), [({"../out": ""}, {}), ({}, {"a": "../../out"})])
def test_a_host_cannot_write_outside_its_snapshot(tmp_path, texts, links):
    with pytest.raises(Refusal, match="leads out"):
        snapshots.write(tmp_path / "a", texts, links)
    assert not list(tmp_path.iterdir())


def test_a_former_snapshot_is_kept_and_a_later_format_refused(tmp_path):
    for version in (2, 3):
        snapshots.write(tmp_path / "gpu1", {"host.json": json.dumps({"format": version})}, {})
    assert len(list(tmp_path.glob("gpu1*/host.json"))) == 2
    with pytest.raises(Refusal, match="format 3, of a later release"):
        snapshots.read(snapshots.find(tmp_path, "localhost"), {})


def test_the_snapshot_of_a_host_with_a_slash_in_its_name_is_found(tmp_path):
    snapshots.write(tmp_path / "rack1_gpu1", {"host.json": "{}"}, {})
    assert snapshots.find(tmp_path, "rack1/gpu1") == tmp_path / "rack1_gpu1"


@pytest.mark.parametrize(
    "content", ['{"format": 1}', '{"format": 2, "observed": {"munge": {}}}', "[]", "[" * 99999], ids=range(4)
)
def test_a_damaged_manifest_is_named(tmp_path, content):
    (tmp_path / "host.json").write_text(content)
    with pytest.raises(Refusal, match=r"its host\.json is damaged"):
        snapshots.read(tmp_path, {})


def test_a_huge_manifest_is_refused_unread(tmp_path):
    with open(tmp_path / "host.json", "w") as sparse:
        sparse.truncate(2 << 30)
    with pytest.raises(Refusal, match=r"host\.json is larger than 16 MiB"):
        snapshots.read(tmp_path, {})


def test_sockets_are_not_guessed(tmp_path):
    tree = {name: str(text) for name, text in sysfs([(0, [0]), (1, [1])]).items() if "package" not in name}
    snapshots.write(tmp_path / "host", tree, {})
    with pytest.raises(Refusal, match="cpu0/topology/physical_package_id is missing"):
        topology.observe(str(tmp_path / "host"))


@pytest.mark.parametrize("version", [1, 2])
def test_a_kept_snapshot_still_previews_after_facts_have_been_added(tmp_path, monkeypatch, version):
    subprocess.run(
        ["tar", "-xf", ROOT / f"tests/fixtures/snapshot-format-{version}.tar.gz", "-C", tmp_path], check=True
    )
    added = {"new_list": list[str], "new_flag": bool, "new_text": str | None}
    for kind in (SlurmFacts, CurrentConfig, MungeFacts, DriverFacts):
        monkeypatch.setattr(kind, "__annotations__", kind.__annotations__ | added)
    facts = snapshots.read(tmp_path, dict.fromkeys(gathering.VARIABLES))
    for part in (facts["slurm"], facts["slurm"]["current"], facts["munge"], facts["nvidia_driver"]):
        assert [part[name] for name in added] == [[], False, None]
    own = node.plan({}, facts, None)
    planned = host.plan(facts, own, cluster.plan(facts["slurm"], own, {}, []), "gpu-host")
    assert any("Gres=gpu:h100:" in file["content"] for file in planned["files"])
