import socket

import pytest

from plugins.module_utils.slurm import queue


@pytest.mark.parametrize("form", ["{}", "socket={}", "cred_expire=60,socket={},ttl=30"])
def test_only_a_socket_that_is_left_behind_means_that_munged_died(tmp_path, form):
    keys = {"authinfo": form.format(tmp_path / "munge")}
    assert not queue.munged_died(keys)
    with socket.socket(socket.AF_UNIX) as munged:
        munged.bind(str(tmp_path / "munge"))
        munged.listen()
        assert not queue.munged_died(keys)
    assert queue.munged_died(keys)
    assert not queue.munged_died({**keys, "authtype": "auth/slurm"})
