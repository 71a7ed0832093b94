"""The binaries that no other test installs: put into /opt by root, and used by someone else."""

from hosts import sources, toolchain
from hosts.playbook import play

TOOLS = {"make": "4", "patch": "2", "binutils": "2.40", "gcc": "8", "python": "3.8", "jdk": "11", "bazel": "7.4.1"}
LOAD = ". /opt/gpunode/env/toolchain.sh; "


def test_another_user_can_use_the_binaries_that_root_installed(host):
    variables = {
        "gpunode_downloads": str(sources.downloads(records=toolchain.locked(**TOOLS))),
        "toolchain_tools": {name: {"version": version, "from": "binary"} for name, version in TOOLS.items()},
    }
    said = play(host, "--become", playbook="playbooks/toolchain.yml", **variables).passed()
    said.said(*(f"Checked: {name} {version}" for name, version in TOOLS.items()))
    assert host.run("find /opt/gpunode/pkg ! -type l -perm /022").stdout == ""
    program = b"#include <iostream>\nint main() { std::cout << __GNUC__; }\n"
    assert host.run(LOAD + "g++ -x c++ -; env -i ./a.out", user="alice", stdin=program).stdout == "8"
    helpers = host.run(LOAD + "touch WORKSPACE; bazel --batch info install_base", user="alice").stdout.strip()
    assert host.run(f"{helpers}/process-wrapper /bin/echo 42", user="alice").stdout == "42\n"
