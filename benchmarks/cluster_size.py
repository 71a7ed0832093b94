"""How planning grows with a cluster: every host's description, the shared slurm.conf, and every host's own files."""

from __future__ import annotations

import statistics
import sys
import time

from builders import Cluster, host, on_disk
from hosts import Sandbox
from timing import REPEATS, ratio


def hosts(nodes: int, changed: bool) -> Cluster:
    """With `changed`, each host has an older slurm.conf. Hosts parse that themselves, so it is not timed."""
    cluster = Cluster(nodes)
    if changed:
        files = on_disk(slurm_conf=Cluster(nodes, {"max_time": "1d"}).plan()["shared"]["slurm_conf"])
        current = host(hostname="node0", files=files)["current"]
        for each in cluster.hosts.values():
            each["slurm"].update(files=files, current=current)
    return cluster


def seconds(cluster: Cluster, times: int) -> float:
    started = time.process_time()
    for _time in range(times):
        cluster.plan()
    return (time.process_time() - started) / times


def main() -> int:
    met = []
    for what, changed in (("new", False), ("changed", True)):
        large, small = hosts(1000, changed), hosts(100, changed)
        # The two sizes alternate and run equally long, because a machine's speed drifts.
        rounds = [(seconds(large, 1), seconds(small, 10)) for _round in range(REPEATS)]
        many, few = map(statistics.median, zip(*rounds, strict=True))
        met.append(ratio(f"Planning a {what} cluster of 1,000 nodes / of 100", many, few, 12))
    with Sandbox.temporary(keep_bytecode=False) as sandbox:
        sandbox.run("apt-get update; apt-get install -y --no-install-recommends slurm-client")
        sandbox.write("/etc/slurm/slurm.conf", large.plan()["shared"]["slurm_conf"])
        sandbox.run("scontrol show hostnames x")
    print("Slurm's parser accepts the slurm.conf of 1,000 nodes")
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
