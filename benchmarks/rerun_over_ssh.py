"""How long site.yml takes over SSH on a host with four GPUs and nothing to change, compared with one ping task."""

from __future__ import annotations

import statistics
import sys

from hosts import Sandbox, standin
from hosts.playbook import play
from timing import ping_playbook, ratio

REPEATS = 9


def notices_dead_daemons(host: Sandbox) -> bool:
    """A rerun must not be quick because it checks less."""
    host.run("pkill -KILL -x slurmd")
    restarts = bool(play(host).passed().changed)
    host.run("pkill -STOP -x slurmd")
    fails = "slurmd does not answer" in play(host).words
    print(f"A rerun restarts a slurmd that was killed: {restarts}. It fails on one that does not answer: {fails}.")
    return restarts and fails


def main() -> int:
    with Sandbox.temporary(keep_bytecode=False) as host:
        standin.install(host, 4)
        standin.install_libcuda(host)
        (host.folder / "ping.yml").write_text(ping_playbook("gpunode"))
        play(host).passed()
        rounds = [(play(host, playbook=host.folder / "ping.yml").passed(), play(host).passed()) for _ in range(REPEATS)]
        ping, again = (statistics.median(run.seconds for run in column) for column in zip(*rounds, strict=True))
        met = [
            ratio("4 GPUs over SSH, nothing to change / one ping task", again, ping, 6),
            not any(run.changed for _ping, run in rounds),
            notices_dead_daemons(host),
        ]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
