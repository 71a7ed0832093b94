"""The list of users, their ids, and each host's plan."""

import base64
import struct

import pytest
from builders import SHARED, needs_shared

from plugins.module_utils.errors import Refusal
from plugins.module_utils.lab import users as on_host
from plugins.plugin_utils.lab import ids, user_list, users

BLOB = b"".join(struct.pack(">I", len(field)) + field for field in (b"ssh-ed25519", bytes(32)))
KEY = f"ssh-ed25519 {base64.b64encode(BLOB).decode()} ann@laptop"


def read(given):
    return user_list.read({"lab_users": given})["users"]


def account(uid, group, **more):
    usual = {
        "comment": "",
        "shell": "/bin/bash",
        "groups": [],
        "is_local": True,
        "is_locked": False,
        "ssh_keys": [],
        "unsafe_paths": [],
    }
    return {"uid": uid, "group": group, **usual, **more}


def facts(given, accounts=None, groups=None, **more):
    accounts = {"admin": account(1000, "admin", groups=["sudo"]), **(accounts or {})}
    return {
        "wanted": read(given),
        "accounts": accounts,
        "user_ids": {name: each["uid"] for name, each in accounts.items()},
        "group_ids": {"sudo": 27, **{each["group"]: each["uid"] for each in accounts.values()}, **(groups or {})},
        "shells": ["/bin/bash"],
        "admins": ["admin", "root"],
        "has_network_homes": False,
        "home_owners": {},
        "open_homes": {},
        "record": {},
        "jobs": {},
        **more,
    }


def plans(*hosts):
    shared = ids.allot({str(at): each for at, each in enumerate(hosts)})
    return [users.plan(each, shared, str(at)) for at, each in enumerate(hosts)]


def test_keys_as_people_save_them():
    restricted = f'from="10.0.0.1" {KEY}'
    (user,) = read([{"Name": "ann", "UID": "3000", "ssh_keys": [f"\ufeff{KEY}\r\n# old\r\n\r\n{restricted}\r\n", KEY]}])
    assert (user["uid"], user["ssh_keys"]) == (3000, [KEY, restricted])


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ([{"name": "ann", "ssh_keys": KEY[:44]}], r"lab_users\[0\].ssh_keys.*whole public key"),
        ([{"name": "ann", "ssh_keys": "~/.ssh/id.pub"}], "whole public key"),
        ([{"name": "ann", "ssh_keys": "-----BEGIN OPENSSH PRIVATE KEY-----\nsecret"}], r"^(?!.*secret).*private key"),
        ([{"name": "ann", "ssh_keys": [KEY] * 2000}], "at most 64 KiB"),
        ([{"name": "ann", "ssh_keys": f"- {KEY}"}], "nothing in front"),
        ([{"name": "ann", "ssh_keys": f"laptop: {KEY}"}], "nothing in front"),
        ([{"name": "ann", "ssh_keys": f"{KEY} {KEY}"}], "a line of its own"),
        (["ben", {"name": "ann", "ssh_keys": KEY.replace("25519", "448")}], r"\[1\].ssh_keys.*type that OpenSSH lacks"),
        ([{"name": "-r"}], r"lab_users\[0\].name is '-r'"),
        ([{"name": "ann", "comment": "a:b"}], "no colon"),
        ([{"name": "ann", "uid": 0}], r"lab_users\[0\].uid"),
        ([{"name": "ann", "sshkeys": []}], "sshkeys"),
        (["ann", "Ann"], "two entries have it"),
        ([f"u{n}" for n in range(2001)], "at most 2000"),
    ],
)
def test_a_bad_entry_is_named(given, message):
    with pytest.raises(Refusal, match=message):
        read(given)


def test_hosts_agree_on_ids_together_or_apart_and_in_any_order():
    def chosen(plan):
        return {each["name"]: each["uid"] for each in plan["accounts"]}, sorted(map(str, plan["groups"]))

    listed = [{"name": "ann", "groups": "lab"}, "ben"]
    together, apart = plans(facts(listed), facts(listed)), plans(facts(listed[::-1]))
    assert chosen(together[0]) == chosen(together[1]) == chosen(apart[0])


def test_a_new_node_gets_the_ids_that_the_controller_has_and_a_new_user_avoids_those_of_every_host():
    usual = ids.free_id("ben", set())
    first, second = plans(
        facts(["ann", "ben"], {"ann": account(1005, "staff2")}),
        facts(["ann", "ben"], {"other": account(usual, "other")}),
    )
    assert [(each["name"], each["uid"], each["group"]) for each in second["accounts"]] == [
        ("ann", 1005, "staff2"),
        ("ben", usual + 1, "ben"),
    ]
    assert (first["accounts"], first["new_homes"]) == (second["accounts"][1:], ["/home/ben"])


@pytest.mark.parametrize(
    ("hosts", "message"),
    [
        ([facts(["ann"], {"ann": account(uid, "ann")}) for uid in (1001, 1002)], "usermod --uid 1001 ann"),
        ([facts([{"name": "ann", "uid": 1000}])], "which admin has"),
        ([facts([{"name": "admin", "state": "absent"}])], "lock out"),
        ([facts([{"name": "admin", "shell": "/usr/sbin/nologin"}])], "no such login shell"),
        ([facts(["munge"], {"munge": account(105, "munge")})], "system account"),
        ([facts(["sudo"])], "system's groups"),
        ([facts([{"name": "a@ad", "groups": "lab"}], {"a@ad": account(7000, "x", is_local=False)})], "directory"),
    ],
)
def test_what_cannot_be_done_safely_is_refused(hosts, message):
    with pytest.raises(Refusal, match=message):
        plans(*hosts)


def test_the_admin_keeps_a_group_that_the_role_gave():
    (plan,) = plans(facts(["admin"], record={"admin": ["sudo"]}))
    assert plan["accounts"] == []


def test_a_locked_users_waiting_jobs_are_held_and_the_summary_names_all_jobs():
    jobs = {
        "ann": {"running": ["5"], "waiting": ["7_[1-9]"], "held": ["6"]},
        "ben": {"running": ["1"], "waiting": ["2"], "held": ["3"]},
        "cai": {"running": [], "waiting": ["8"], "held": []},
    }
    accounts = {name: account(3000 + at, name, is_locked=name != "ann") for at, name in enumerate(jobs)}
    (plan,) = plans(facts([{"name": "ann", "state": "absent"}, "ben"], accounts, jobs=jobs))
    assert plan["changes"][2:] == [
        "Hold the waiting jobs of ann: 7_[1-9]",
        "Release the waiting jobs of ben: 3",
        "Hold the waiting jobs of cai: 8",
    ]
    assert plan["summary"]["notes"] == [
        "ann is locked, and has jobs (still running: 5; held: 6, 7_[1-9]). To end them, run: sudo scancel --user=ann",
        "cai is locked, and has jobs (held: 8). To end them, run: sudo scancel --user=cai",
    ]


def test_a_user_is_locked_even_if_slurm_does_not_answer():
    (plan,) = plans(facts([{"name": "ann", "state": "absent"}], {"ann": account(3000, "ann")}, jobs=None))
    assert plan["changes"] == ["Change ann: lock the account"]
    assert plan["summary"]["notes"][0].startswith("Slurm did not answer")


def test_only_one_host_creates_a_home_that_is_on_the_network():
    for local, expected in ((False, [True, False]), (True, [False, True])):
        planned = plans(facts(["ann"], has_network_homes=True), facts(["ann"], has_network_homes=not local))
        assert [each["accounts"][0]["create_home"] for each in planned] == expected


def test_a_users_own_lines_survive_byte_for_byte(tmp_path):
    own, path = b"# caf\xe9\r\nssh-rsa AAAA\r\n", on_host.keys_file(tmp_path)
    path.parent.mkdir()
    path.write_bytes(own)
    on_host.replace_keys(tmp_path, [KEY])
    assert on_host.read_keys(tmp_path) == {"keys": [KEY], "unsafe": []}
    on_host.replace_keys(tmp_path, [])
    assert path.read_bytes() == own


def test_a_key_may_have_options_with_any_text():
    line = f'restrict,Command="/usr/bin/env ssh-agent bash -c \\"x\\"",no-pty {KEY}'
    assert read([{"name": "ann", "ssh_keys": line}])[0]["ssh_keys"] == [line]


@needs_shared
def test_the_known_forms_of_keys():
    folder = SHARED.parent / "cases/ssh-key-forms"
    assert len(read([{"name": "ann", "ssh_keys": (folder / "refused.txt").read_text()}])[0]["ssh_keys"]) == 2
    with pytest.raises(Refusal, match="type that OpenSSH lacks"):
        read([{"name": "ann", "ssh_keys": (folder / "accepted.txt").read_text()}])
