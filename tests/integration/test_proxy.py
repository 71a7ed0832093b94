"""gpunode_proxy reaches apt, signing keys and builds through SSH and sudo.

The sandbox has no network, so the name vendor.test can be reached only through the proxy that runs inside it.
"""

import pytest
from hosts import standin, vendor
from hosts.base import wait_for
from hosts.builds import build
from hosts.playbook import play, role

PROXY = """
import functools, http.server
class Handler(http.server.SimpleHTTPRequestHandler):
    def translate_path(self, path):
        return super().translate_path(path.replace("http://vendor.test", ""))
handler = functools.partial(Handler, directory="/srv/vendor")
http.server.ThreadingHTTPServer(("127.0.0.1", 3128), handler).serve_forever()
"""
THROUGH = {"gpunode_proxy": "http://127.0.0.1:3128"}


@pytest.fixture(scope="module")
def repository(host):
    standin.install(host, 1)
    found = vendor.install(host)["nvidia_driver_repository"]
    host.write("/srv/proxy.py", PROXY)
    host.run("setsid python3 /srv/proxy.py >/srv/proxy.log 2>&1 </dev/null &")
    wait_for(lambda: ":3128" in host.run("ss -ltn").stdout, 30, "the proxy")
    return found | {"url": "http://vendor.test/cuda", "key": "http://vendor.test/cuda/3bf863cc.pub"}


def test_keys_and_packages_are_downloaded_through_the_proxy(host, repository):
    extras = {"nvidia_driver_repository": repository, "nvidia_driver_nccl": True}
    role(host, "nvidia_driver", **extras, gpunode_proxy="proxy:3128").failed("gpunode_proxy is 'proxy:3128'")
    role(host, "nvidia_driver", **extras, **THROUGH).passed()
    assert "libnccl-dev" in host.run("apt-mark showhold").stdout
    assert all(name in host.run("cat /srv/proxy.log").stdout for name in ("3bf863cc.pub", "InRelease", "libnccl2"))


def test_builds_download_through_the_proxy_and_prune_removes_the_old_build(host, repository):
    source = vendor.installer(host)
    source["url"] = source["url"].replace("/srv/vendor", "http://vendor.test")
    own = "python3 -c 'import urllib.request as r; r.urlopen(\"http://vendor.test/fingerprint\")'"
    package = {"name": "tool", "version": "1", "system": "custom", "sources": [source], "build": own}
    for number in range(3):
        build(host, package | {"install": f"touch @prefix@/{number}"}, **THROUGH).passed()
    assert host.run("grep -c 'GET http://vendor.test/fingerprint' /srv/proxy.log").stdout == "3\n"
    play(host, playbook="playbooks/prune.yml", gpunode_prune_days=0).passed().said("Removed /home/operator1/")
    assert host.run("ls .local/gpunode/pkg/tool/1-*/[0-9] | grep -o .$ | sort", user="operator1").stdout == "1\n2\n"
