"""Changes to a host that runs real Slurm. Each test file has its own sandboxes."""

import pytest
from hosts import Sandbox, images, standin
from hosts.jobs import WIDE
from hosts.playbook import play


@pytest.fixture(scope="module", autouse=True)
def _dependencies_installed():
    """The scenarios and the other suites begin with a bare host."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Sandbox, "root", staticmethod(images.root_with_dependencies))
        yield


@pytest.fixture(scope="module")
def host():
    with Sandbox.temporary() as sandbox:
        standin.install(sandbox, 2)
        yield sandbox


@pytest.fixture(scope="module")
def site(host):
    """Run site.yml. Each variable gets the prefix slurm_single_node_, and `config` is merged into WIDE."""

    def run(*arguments, config=None, playbook="site.yml", on=host, runner=play, **variables):
        given = {"config": WIDE | (config or {}), **variables}
        return runner(on, *arguments, playbook=playbook, **{f"slurm_single_node_{key}": given[key] for key in given})

    return run
