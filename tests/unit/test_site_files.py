import re

import pytest
from builders import Planned

from plugins.module_utils.errors import Refusal

LUA = {"name": "job_submit.lua", "content": "function slurm_job_submit() return 0 end"}


def test_a_file_as_windows_saves_it_becomes_a_script_that_runs(tmp_path):
    (tmp_path / "prolog.sh").write_bytes(b"\xef\xbb\xbf#!/bin/sh\r\ntrue")
    first = Planned({"files": [{"Src": str(tmp_path / "prolog.sh")}]}).plan["files"][0]
    assert (first["path"], first["content"], first["mode"]) == ("/etc/slurm/prolog.sh", "#!/bin/sh\ntrue\n", "0755")


def test_only_a_file_that_asks_for_it_is_included():
    files = [
        {"name": "site.conf", "content": "KillWait=5", "include": "yes"},
        {"name": "plugstack.conf", "content": ""},
    ]
    assert re.findall("^Include .*", Planned({"files": files}).text, re.MULTILINE) == ["Include site.conf"]


def test_the_sites_lua_runs_before_the_roles():
    both = Planned({"files": [LUA]}).files
    assert both["/etc/slurm/gpunode-site-job_submit.lua"] == LUA["content"] + "\n"
    assert 'dofile("/etc/slurm/gpunode-site-job_submit.lua")' in both["/etc/slurm/job_submit.lua"]


def test_a_file_that_is_there_already_is_not_replaced_unasked():
    with pytest.raises(Refusal, match=r"plugstack\.conf \(not written by"):
        Planned({"files": [{"name": "plugstack.conf", "content": ""}]}, other_files=["/etc/slurm/plugstack.conf"])


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ([{"name": "../passwd", "content": ""}], "files[0].name is '../passwd'"),
        ([{"name": "Slurm.conf", "content": ""}], "the role generates that file"),
        ([{"name": "a"}], "give either src"),
        ([{"name": "a", "content": "", "mode": "0700"}], "A key of slurm_single_node_files[0] is 'mode'"),
        ([{"name": "a", "content": "x" * (1 << 20) + "x"}], "at most 1 MiB"),
        ([LUA, LUA], "listed twice"),
    ],
)
def test_refusals(files, message):
    with pytest.raises(Refusal, match=re.escape(message)):
        Planned({"files": files})
