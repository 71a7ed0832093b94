"""The engine on real packages, from each kind of source, and what it does and does not rebuild."""

import codecs
import shutil

import pytest
from hosts import sources
from hosts.builds import build, small
from hosts.playbook import ROOT

PREFIX = "~/.local/gpunode"
PATCH = """--- a/src/hello.c
+++ b/src/hello.c
@@ -60 +60 @@
-  greeting_msg = _("Hello, world!");
+  greeting_msg = _("Hello, GPU!");
"""


def test_autotools_with_a_patch_that_windows_saved(host, user, tmp_path):
    host.run("apt-get install -y --no-install-recommends ccache")
    (tmp_path / "greeting.patch").write_bytes(codecs.BOM_UTF8 + PATCH.replace("\n", "\r\n").encode())
    hello = {
        "name": "hello",
        "version": "2.10",
        "sources": [sources.source("hello")],
        "patches": [str(tmp_path / "greeting.patch")],
        "options": "--disable-nls --disable-dependency-tracking",
        # The patch would have make write the manual page anew.
        "build": [["make", "-j@jobs@", "HELP2MAN=touch hello.1-t;:"]],
    }
    given = {"gpunode_downloads": str(sources.downloads("hello"))}
    assert build(host, hello, arguments=["--check"], **given).passed().states == {"hello": "missing"}
    assert ".local" not in user("ls -A")
    assert "hello 2.10: configure, 0:00:" in build(host, hello, **given).passed().output
    assert build(host, hello, **given).passed().changed == 0
    assert user(f"find {PREFIX}/var/cache/ccache -name '*R'")
    assert user(f". {PREFIX}/env/hello.sh; hello") == "Hello, GPU!\n"


@pytest.mark.parametrize(("system", "home"), [("lmod", "lmod/lmod"), ("environment-modules", "modules")])
def test_modules_and_the_script_give_the_current_version(host, user, system, home):
    host.run(f"apt-get install -y --no-install-recommends {system}")
    odd = '$HOME [x] "y" `z`'
    build(host, small(says="newer", version="2.0")).passed()
    build(host, small(exports={"ODD": odd})).passed()
    modules = f". /usr/share/{home}/init/bash; module use {PREFIX}/modulefiles; module load tool"
    for activate in (f". {PREFIX}/env/tool.sh", modules):
        assert user(f"bash -c '{activate}; tool; printenv ODD'") == f"one\n{odd}\n"


def test_cmake_from_a_web_mirror_and_a_program_that_links_to_it(host, user):
    host.run("apt-get install -y --no-install-recommends cmake")
    host.write("/srv/web/cjson_1.7.15.orig.tar.gz", sources.tarball("cjson").read_bytes())
    host.run("setsid python3 -m http.server -b 127.0.0.1 -d /srv/web 8000 >/dev/null 2>&1 &")
    cjson = {
        "name": "cjson",
        "version": "1.7.15",
        "system": "CMake",
        "sources": [sources.source("cjson")],
        "options": ["-DENABLE_CJSON_TEST=OFF"],
    }
    program = "#include <cjson/cJSON.h>\n#include <stdio.h>\nint main(void) { puts(cJSON_Version()); }"
    link = "gcc main.c -o program -I@cjson@/include -L@cjson@/lib -Wl,-rpath,@cjson@/lib -lcjson"
    tool = small(depends=["cjson"], build=[f"echo '{program}' >main.c", link])
    build(host, cjson, tool, gpunode_mirror="http://127.0.0.1:8000/").passed()
    assert user(f". {PREFIX}/env/tool.sh; tool") == "1.7.15\n"


def test_a_git_ref_is_followed(host, user):
    git = "git -C other -c user.name=a -c user.email=a@b"
    user(f"git init -qb main other; echo one >other/word; {git} add .; {git} commit -qm 1; {git} tag -am 1 v1")

    def word(ref):
        origin = {"git": "/home/operator1/other", "ref": ref}
        state = build(host, small(sources=[origin], install="cp word @prefix@", test=[])).passed().states["tool"]
        return state, user(f"cat {PREFIX}/pkg/tool/current/word").strip()

    assert word("main") == ("built", "one")
    user(f"echo two >other/word; {git} commit -qam 2")
    assert word("main") == ("built", "two")
    assert word("v1") == ("switched", "one")


def test_a_source_folder_is_rebuilt_only_when_its_content_changes(host, user, tmp_path):
    tool = small(sources=[{"folder": str(tmp_path)}], install="cp word @prefix@", test=[])
    for word, state in (("one", "built"), ("one", "present"), ("two", "built")):
        (tmp_path / "word").write_text(word)
        assert build(host, tool).passed().states == {"tool": state}
    assert user(f"cat {PREFIX}/pkg/tool/previous/word {PREFIX}/pkg/tool/current/word") == "onetwo"


def test_a_changed_flag_rebuilds_that_package_and_its_dependents_alone(host, user):
    def stack(word):
        return small("base"), small("middle", word, depends=["base"]), small("top", depends=["middle"]), small("aside")

    build(host, *stack("one")).passed()
    changed = build(host, *stack("two")).passed().states
    assert changed == {"base": "present", "middle": "built", "top": "built", "aside": "present"}
    assert build(host, *stack("one")).passed().states["top"] == "switched"
    assert user("cat compiled").split() == ["base", "middle", "top", "aside", "middle", "top"]
    assert user(f". {PREFIX}/env/top.sh; middle") == "one\n"


@pytest.mark.parametrize("core", ["oldest", "newest"])
def test_a_bare_host_installs_from_the_controllers_cache(host, user, tmp_path, core):
    given = {"gpunode_controller_cache": str(tmp_path / "artifacts"), "tools": ROOT / f".venv-{core}/bin"}
    build(host, small(), **given).passed()
    user("rm -r .local")
    assert build(host, small(), **given).passed().states == {"tool": "unpacked"}
    assert user(f". {PREFIX}/env/tool.sh; tool; cat compiled") == "one\ntool\n"


def test_an_artifact_that_is_damaged_or_for_another_prefix_is_not_used(host, user, tmp_path):
    cache = {"gpunode_controller_cache": str(tmp_path)}
    build(host, small(), **cache).passed()
    (first,) = tmp_path.iterdir()
    assert build(host, small(), gpunode_prefix="~/other", **cache).passed().states == {"tool": "built"}
    (second,) = set(tmp_path.iterdir()) - {first}
    for spoil in (lambda: shutil.copy(second, first), lambda: first.write_bytes(first.read_bytes()[:-6])):
        spoil()
        user("rm -r .local")
        run = build(host, small(), **cache).passed()
        assert (run.states, "cannot be used here" in run.words) == ({"tool": "built"}, True)


@pytest.mark.parametrize(
    ("variables", "phrase"),
    [
        ({"gpunode_prefix": "/opt/ours"}, "gpunode_prefix is '/opt/ours': user id 1000 cannot write in /opt"),
        ({"gpunode_downloads": "/no/such"}, "gpunode_downloads is '/no/such'"),
    ],
)
def test_wrong_input_changes_nothing(host, user, variables, phrase):
    build(host, small(), **variables).failed(phrase)
    assert ".local" not in user("ls -A")
