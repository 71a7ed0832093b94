"""Made-up health check results, for tests of the report."""

import itertools

from plugins.module_utils.report import findings, speeds
from plugins.plugin_utils.report import document


def inspection(gpus=8, name="NVIDIA H100 80GB HBM3", driver="580.105.08", rate=54.0):
    pcie = {"generation": 5, "lanes": 16, "most_lanes": 16}
    cards = [{"index": at, "name": name, "numa_node": at * 2 // gpus, "pcie": pcie} for at in range(gpus)]
    port = {"state": "active", "rate_gbps": 400}
    adapters = [{"name": f"mlx5_{at}", "numa_node": at // 2, "ports": [port]} for at in range(4)]
    nvlinks = [{"gpus": list(pair), "links": 18, "gb_per_s": 478.1} for pair in itertools.combinations(range(gpus), 2)]
    rates = [each for card in cards for each in speeds.with_host(card, [rate, rate + 1])]
    rates += [speeds.between(pair, 370.0) for pair in speeds.covering_pairs(nvlinks, range(gpus))]
    topology = {"sockets": 2, "cores_per_socket": 56, "threads_per_core": 2, "memory_mib": 2063917}
    return {
        "system": {"driver": driver, "rdma_stack": None, "slurm": "23.11.4", "system": "Linux", "kernel": "6.8"},
        "hardware": {
            "topology": topology | {"numa_nodes": [{"id": at, "sockets": [at]} for at in range(2)]},
            "gpus": cards,
            "nvlinks": nvlinks,
            "adapters": adapters,
            "pairs": [{"gpu": at, "device": f"mlx5_{at * 4 // gpus}", "distance": "switch"} for at in range(gpus)],
        },
        "bandwidth": rates,
        "findings": [*findings.passed("gpu.kernel", f"a kernel ran on {name}"), *speeds.judge(cards, rates)],
    }


def report(inspections):
    """None stands for a host that is down."""
    down = {"unreachable": True, "msg": "No route to host"}
    outcomes = {
        name: {"result": {"inspection": each} if each else down, "roles": {}, "required": []}
        for name, each in inspections.items()
    }
    return document.assemble(outcomes, "2026-01-01T00:00:00Z")
