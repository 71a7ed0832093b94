import hashlib
import shutil

import pytest

from plugins.plugin_utils.offline import bazel, choice
from plugins.plugin_utils.offline.folder import Folder

RULES = f"""
def repo():
    COMMIT = "abc"
    SHA = "{"1" * 64}"
    tf_http_archive(sha256 = SHA, urls = tf_mirror_urls("https://x.test/{{commit}}.zip".format(commit = COMMIT)))
    http_archive(sha256 = SHA, urls = ["https://mirror.test/b.tgz", "https://x.test/%s-" % COMMIT + "b.tgz"])
    http_archive(name = "c", sha256 = SHA, url = ctx.attr.url)
    http_archive(name = "nasm_windows", sha256 = SHA, url = "https://x.test/d.zip")
"""


def test_bazels_archives_are_read_from_a_folder_or_a_tarball(tmp_path):
    (tmp_path / "tree").mkdir()
    (tmp_path / "tree/workspace.bzl").write_text(RULES)
    for source in (tmp_path / "tree", tmp_path / shutil.make_archive(tmp_path / "t", "gztar", tmp_path, "tree")):
        assert [each["url"] for each in bazel.archives(source)] == [
            "https://x.test/abc.zip",
            "https://x.test/abc-b.tgz",
        ]


def test_a_folder_that_was_begun_without_a_network_is_finished_elsewhere(tmp_path):
    record = {"url": f"file://{tmp_path}/a.tar", "sha256": hashlib.sha256(b"a").hexdigest()}
    begun = Folder(tmp_path / "out", None)
    begun.want([record, {"url": "/on/the/host.iso"}, {"git": "https://me:pw@x.test/r"}])
    begun.fill()
    assert (list(begun.failures), begun.notes[0][:32]) == (["a.tar"], "https://x.test/r is not gathered")
    for content, failure in ((b"b", "has the checksum"), (b"a", "")):
        (tmp_path / "a.tar").write_bytes(content)
        carried = Folder(tmp_path / "out", None)
        carried.fill()
        assert failure in carried.failures.get("a.tar", "")
        assert (tmp_path / "out/a.tar").exists() == (not failure)


def test_another_file_of_that_name_is_not_overwritten(tmp_path):
    (tmp_path / "a.tar").write_text("mine")
    folder = Folder(tmp_path, None)
    folder.want([{"url": "file:///nowhere/a.tar", "sha256": "0" * 64}])
    folder.fill()
    assert "Move it away" in folder.failures["a.tar"]
    assert (tmp_path / "a.tar").read_text() == "mine"


@pytest.mark.parametrize(
    ("playbooks", "features", "roles", "files"),
    [
        ("site", "tensorflow", ["tf_source_build"], 1),
        ("container", "", ["chainermn_env"], 0),
        ("MPI,toolchain.yml", "tensorflow", ["openmpi_cuda", "toolchain"], 0),
        ("none", "mpi", [], 0),
        ("upgrade_slurm", "", [], 3),
    ],
)
def test_whose_downloads_a_playbook_needs(playbooks, features, roles, files):
    on_debian = {"slurm": {}, "distribution": "Debian"}
    planned = choice.plan({"playbooks": playbooks, "features": features, "installer": {}, "gdrcopy": "yes"} | on_debian)
    assert (planned["roles"], len(planned["recipes"][0]["sources"])) == (roles, files)
