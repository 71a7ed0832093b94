"""How long the playbooks that build take with nothing to change, compared with one ping task, over SSH."""

from __future__ import annotations

import statistics
import sys
from typing import Any

from hosts import Sandbox, chainer, images, sources, tensorflow
from hosts.playbook import play
from timing import REPEATS, ping_playbook, ratio


def is_quick(host: Sandbox, name: str, variables: dict[str, Any]) -> bool:
    ways = [{"playbook": host.folder / "ping.yml"}, {"playbook": f"playbooks/{name}", **variables}]
    _first, *rounds = [[play(host, **way).passed() for way in ways] for _round in range(1 + REPEATS)]
    ping, again = (statistics.median(run.seconds for run in column) for column in zip(*rounds, strict=True))
    unchanged = not any(run.changed for _ping, run in rounds)
    return bool(ratio(f"{name}, nothing to change / one ping task", again, ping, 12)) and unchanged


def main() -> int:
    with Sandbox.temporary(keep_bytecode=False) as host:
        tensorflow.prepare(host)
        host.run(f"apt-get install -y --no-install-recommends {' '.join(images.FOR_MPI)}")
        host.run("tar -xzC /usr/local", stdin=sources.cuda_toolkit().read_bytes())
        (host.folder / "ping.yml").write_text(ping_playbook("gpunode"))
        playbooks = {"chainermn.yml": chainer.variables(), "tensorflow.yml": tensorflow.variables()}
        results = [is_quick(host, name, variables) for name, variables in playbooks.items()]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
