import json
import os
import re
import signal

import pytest
from hosts import tensorflow
from hosts.base import wait_for
from hosts.mpi import PREFIX
from hosts.playbook import play, start

KEPT = f"{PREFIX}/pkg/tensorflow/current"
PLAYBOOK = "playbooks/tensorflow.yml"
SQUARE = (
    "import tensorflow as tf; two = tf.constant([[1, 2], [3, 4]], tf.float32);"
    " print(tf.matmul(two, two).numpy().tolist(), tf.__file__)"
)


@pytest.fixture(scope="module")
def user(target):
    return lambda script: target.run(script, user="operator1").stdout


def test_the_installed_tensorflow_multiplies_matrices(user):
    said = user(f". {PREFIX}/env/tensorflow.sh; python -c '{SQUARE}'")
    assert said.startswith(f"[[7.0, 10.0], [15.0, 22.0]] {PREFIX}/envs/tensorflow/")


def test_the_wheel_is_kept_with_its_checksum_manifest_and_configuration(user):
    assert "tensorflow-2.14.99-py3-none-any.whl: OK" in user(f"cd {KEPT}; sha256sum --check SHA256SUMS")
    assert json.loads(user(f"cat {KEPT}/gpunode-manifest.json"))["inputs"]["inputs"]["bazel"] == "6.5"
    assert "build:opt --copt=-O2" in user(f"cat {KEPT}/tf_configure.bazelrc")


def test_root_owns_no_installed_file_and_bazel_left_the_home_folder_alone(user):
    assert user(f"find {PREFIX} ! -user operator1; find . -maxdepth 2 -path './.cache/bazel'; ! pgrep java") == ""


def test_a_build_outlives_its_controller_and_resumes_after_a_kill(target, user):
    if not user("ls /tmp/steps || true"):
        pytest.skip("the wheel came from the artifact cache")
    variables = tensorflow.variables(cpu_flags="-O0") | {"gpunode_controller_cache": ""}
    user("rm /tmp/steps; touch /tmp/hold /tmp/steps")
    controller = start(target, playbook=PLAYBOOK, **variables)
    assert any(re.search(r"tensorflow 2.14.99: build, \d+ / \d+, .* elapsed", line) for line in controller.stdout)
    wait_for(lambda: "late" in user("cat /tmp/steps"), 600, "the step that is held")
    os.killpg(controller.pid, signal.SIGKILL)
    controller.communicate()
    job = json.loads(user(f"cd {PREFIX}/var/jobs; cat $(cat latest).json"))
    assert "outcome" not in job
    user(f"kill -9 {job['pid']} $(pgrep -u operator1 java); {PREFIX}/envs/tensorflow/bin/python -c '{SQUARE}'")
    user("rm /tmp/hold")
    play(target, playbook=PLAYBOOK, **variables).passed().said("2.14.99: built in", "Checked: TensorFlow")
    assert user("cat /tmp/steps").split() == ["early", "late", "late"]
