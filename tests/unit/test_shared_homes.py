import pwd

import pytest

from plugins.module_utils.errors import Refusal
from plugins.module_utils.lab import homes as on_host
from plugins.module_utils.lab import users
from plugins.plugin_utils.lab import homes

SHARE = {"address": "10.0.0.1", "folders": ["/home/ann"]}


def facts(address="10.0.0.2", **more):
    empty = {"missing_packages": [], "exports": {}, "folders": {}, "mounts": {}, "hidden": {}, "foreign_mounts": []}
    empty["selinux_denies_homes"] = False
    return {"has_systemd": True, "address": address, "admin_homes": {"admin": "/home/admin"}, **empty, **more}


def exports(nodes, share=SHARE, earlier=None):
    present = {on_host.EXPORTS: {"content": earlier, "owner": "root", "mode": "0644"}} if earlier else {}
    planned = homes.plan(facts(exports=present), share, True, nodes)
    return planned["files"][0]["content"] if planned["files"] else None


def test_only_the_nodes_get_the_export_and_without_one_there_is_none():
    assert exports([facts()]).splitlines()[1:] == ["/home/ann 10.0.0.2(rw,sync,no_subtree_check,root_squash)"]
    assert exports([]) is exports([{}]) is None


def test_a_node_that_is_absent_or_refused_keeps_its_export_and_one_that_has_left_does_not():
    earlier, other = exports([facts(), facts("10.0.0.3")]), SHARE | {"folders": ["/data"]}
    assert exports([facts(), {}], earlier=earlier) is None
    assert exports([facts(hidden={"/data": ["/data/x"]})] * 2, other, earlier) is None
    assert "10.0.0.3" not in exports([facts()], earlier=earlier)


@pytest.mark.parametrize(
    ("folder", "found", "message"),
    [
        ("/home", {}, "SSH keys of admin.*usermod --move-home"),
        ("/home/ann", {"hidden": {"/home/ann": ["/home/ann/thesis"]}}, "thesis.*mv /home/ann /home/ann.local"),
        ("/data", {"foreign_mounts": ["/data"]}, "network mount on this node already"),
        ("/data", {"mounts": {"/data/a": ""}}, "overlaps /data/a"),
        ("/data", {"has_systemd": False}, "needs systemd"),
    ],
)
def test_a_node_refuses_and_says_what_to_do(folder, found, message):
    with pytest.raises(Refusal, match=message):
        homes.plan(facts(**found), SHARE | {"folders": [folder]}, False, [])


def test_only_the_keys_of_lab_users_may_be_hidden(tmp_path, monkeypatch):
    monkeypatch.setattr(pwd, "getpwall", lambda: [pwd.struct_passwd(("ann", "x", 1, 1, "", str(tmp_path), ""))])
    users.replace_keys(tmp_path, ["ssh-ed25519 AAAA"])
    (tmp_path / "empty").mkdir()
    assert list(on_host.would_be_hidden(str(tmp_path))) == []
    with users.keys_file(tmp_path).open("a") as file:
        file.write("ssh-rsa own\n")
    (tmp_path / "link").symlink_to("/nowhere")
    (tmp_path / "empty/file").touch()
    assert len(list(on_host.would_be_hidden(str(tmp_path)))) == 3


@pytest.mark.parametrize("folder", ["/", "/etc", "/usr/local", "/var", "/no/such", "data"])
def test_a_folder_of_the_system_is_not_shared(folder):
    with pytest.raises(Refusal, match="shared_homes_folders"):
        on_host.offer([folder], [], None, "")


@pytest.mark.parametrize("denied", [True, False])
def test_a_node_with_selinux_lets_sshd_read_the_shared_keys(denied):
    planned = homes.plan(facts(selinux_denies_homes=denied), SHARE, False, [])
    assert planned["allows_homes_in_selinux"] == ("use_nfs_home_dirs" in " ".join(planned["changes"])) == denied
