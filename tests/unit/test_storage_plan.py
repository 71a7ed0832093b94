"""The plan of the role storage, and the variables that it gives to logins."""

import stat
import subprocess

import pytest

from plugins.module_utils.app.storage import settings
from plugins.module_utils.errors import Refusal
from plugins.module_utils.storage import host
from plugins.plugin_utils import shipped, storage

QUOTAS = ["rw", "usrquota"]


def folder(mode=0o755, uid=0, kind=stat.S_IFDIR):
    return {"uid": uid, "mode": kind | mode}


def plan(variables=None, new_groups=(), **found):
    facts = {
        **{name: {} for name in ("files", "folders", "scratch", "limits_mib", "groups", "apptainer")},
        **dict.fromkeys(("has_systemd", "has_command", "has_sampler"), True),
        "paths": {"/": folder()},
        "mount": "/data",
        "kind": "ext4",
        "mount_options": ["rw"],
        "users": {"alice": 1000, "bob": 1001},
        "missing_packages": [],
    }
    asked = storage.read(shipped.short_defaults("storage") | {"dir": "/data"} | (variables or {}))
    return storage.plan(asked, facts | found, new_groups)


def written(planned):
    return {file["path"]: {"content": file["content"], "owner": "root", "mode": "0644"} for file in planned["files"]}


@pytest.mark.parametrize(
    ("variables", "facts", "words"),
    [
        ({"dir": None}, {}, "storage_dir is None: name a folder"),
        ({"dir": "/"}, {}, "name a folder"),
        ({"dir": "/my data"}, {}, "without spaces"),
        ({}, {"paths": {"/data": folder(uid=1000)}}, "others than root can change /data"),
        ({}, {"paths": {"/data": folder(0o775)}}, "others than root can change /data"),
        ({}, {"paths": {"/data/scratch": folder(0o1777)}}, "others than root can change /data/scratch"),
        ({}, {"paths": {"/data": folder(kind=stat.S_IFLNK)}}, "/data is a link"),
        ({}, {"paths": {"/data": folder(0o750)}}, "users cannot enter /data"),
        ({}, {"kind": "nfs4"}, "on the network"),
        ({"quota": "1T"}, {}, "storage_quota.*/data has no user quotas"),
        ({"quota": 0}, {}, "storage_quota is 0"),
        ({"user_quotas": {"bob": "much"}}, {}, "storage_user_quotas.bob is 'much'"),
        ({"expire_days": "-1"}, {}, "storage_expire_days is '-1'"),
        ({"expire_days": 30}, {"mount_options": ["noatime"]}, "noatime"),
        ({"shared_groups": ["vison"]}, {}, "'vison': the host has no such group"),
        ({"shared_groups": ["../etc"]}, {}, "one word"),
    ],
)
def test_bad_input_is_refused(variables, facts, words):
    with pytest.raises(Refusal, match=words):
        plan(variables, **facts)


def test_existing_folders_keep_their_modes():
    planned = plan(paths={"/data": folder(0o1777), "/data/shared": folder(0o777, 1000)}, scratch={"bob": 1234})
    assert {"/data", "/data/shared"}.isdisjoint(each["path"] for each in planned["folders"])
    assert planned["users"] == ["alice"]
    assert "bob has no scratch folder" in planned["summary"]["notes"][0]


def test_a_group_that_the_same_run_adds_can_share():
    assert plan({"shared_groups": "vision"}, [{"name": "vision"}])["shared"] == {"vision": "/data/shared/vision"}


def test_quotas_are_set_and_only_the_roles_own_are_lifted():
    first = plan({"quota": " 1 GiB", "user_quotas": {"bob": "2g", "ann@lab": "Unlimited"}}, mount_options=QUOTAS)
    assert first["limits_mib"] == {"alice": 1024, "bob": 2048}
    assert settings.parse(written(first)[settings.FILE]["content"]) == ("/data", 0, 1024, {"bob": 2048, "ann@lab": 0})
    by_hand = {"alice": 1024, "bob": 9999}
    assert plan(limits_mib=by_hand)["limits_mib"] == {}
    assert plan(limits_mib=by_hand, files=written(first))["limits_mib"] == {"alice": 0}


def test_false_turns_the_role_off():
    off = plan({"dir": False}, files=written(plan()), apptainer={"/a.conf": "/data", "/b.conf": ""})
    assert (set(off["obsolete"]), off["contribution"], off["apptainer"]) == (set(host.FILES), {}, ["/a.conf"])
    assert off["folders"] == off["users"] == []


@pytest.mark.parametrize(
    ("existing", "given", "expected"),
    [
        ([], {}, {"HF_HOME": "scratch/me/.cache/huggingface", "CONDA_PKGS_DIRS": "scratch/me/.cache/conda"}),
        (["home/.cache/huggingface/hub", "home/miniconda3/pkgs"], {}, {"HF_HOME": None, "CONDA_PKGS_DIRS": None}),
        (["home/.cache/pip", "scratch/me/.cache/pip"], {}, {"PIP_CACHE_DIR": "scratch/me/.cache/pip"}),
        (["home/.cache/huggingface/token"], {}, {"HF_TOKEN_PATH": "home/.cache/huggingface/token"}),
        (["home/.cache/huggingface/token"], {"HF_HOME": "own"}, {"HF_HOME": "own", "HF_TOKEN_PATH": None}),
        ([], {"XDG_CACHE_HOME": "own"}, {"TORCH_HOME": None, "APPTAINER_CACHEDIR": "scratch/me/.cache/apptainer"}),
        ([], {"USER": "other"}, {"SCRATCH": None, "HF_HOME": None}),
    ],
)
def test_a_cache_moves_only_for_a_user_who_has_none(tmp_path, existing, given, expected):
    for name in ("scratch/me", *existing):
        (tmp_path / name).mkdir(parents=True)
    profile = written(plan({"dir": str(tmp_path)}))[host.PROFILE]["content"]
    environment = {"USER": "me", "HOME": f"{tmp_path}/home", "PATH": "/usr/bin:/bin", **given}
    shown = subprocess.check_output(["sh", "-euc", f"{profile}\nenv"], env=environment, text=True)
    found = dict(line.split("=", 1) for line in shown.replace(f"{tmp_path}/", "").splitlines())
    assert {name: found.get(name) for name in expected} == expected
