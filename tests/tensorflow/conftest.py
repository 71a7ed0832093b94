import pytest
from hosts import Sandbox, tensorflow
from hosts.playbook import play


@pytest.fixture(scope="module")
def host():
    with Sandbox.temporary() as sandbox:
        tensorflow.prepare(sandbox)
        yield sandbox


@pytest.fixture(scope="module")
def user(host):
    return lambda script, **options: host.run(script, user="operator1", **options).stdout


@pytest.fixture(scope="module")
def build(host, tmp_path_factory):
    """Run tensorflow.yml with a controller cache that starts empty. `shared` takes the gpunode_* variables."""
    cache = str(tmp_path_factory.mktemp("artifacts"))

    def run(*arguments, on=host, shared=None, **changes):
        variables = tensorflow.variables(**changes) | {"gpunode_controller_cache": cache} | (shared or {})
        return play(on, *arguments, playbook="playbooks/tensorflow.yml", **variables)

    return run
