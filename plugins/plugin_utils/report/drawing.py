"""Lay out the diagram of sockets, GPUs, adapters and links. Each device has its own row, to fit a narrow screen."""

from __future__ import annotations

import itertools
from collections.abc import Mapping
from typing import Any

WIDTH, ROW, HEIGHT = 400, 46, 36
# The left edge and the width of each column.
COLUMNS = {"socket": (1, 66), "gpu": (124, 134), "adapter": (303, 96)}
CHARACTER_WIDTH = 6.2


def socket_of(device: Mapping[str, Any], topology: Mapping[str, Any]) -> int | None:
    nodes = {node["id"]: node["sockets"] for node in topology["numa_nodes"]}
    return next(iter(nodes.get(device["numa_node"], [])), 0 if topology["sockets"] == 1 else None)


class Drawing:
    def __init__(self, hardware: Mapping[str, Any]) -> None:
        self.hardware = hardware
        self.boxes: list[dict[str, Any]] = []
        self.links: list[dict[str, Any]] = []
        self.middles: dict[object, float] = {}
        self.width, self.height = WIDTH, 2
        topology = hardware["topology"]
        for socket in [*range(topology["sockets"]), None]:
            gpus, adapters = (
                [each for each in hardware[kind] if socket_of(each, topology) == socket]
                for kind in ("gpus", "adapters")
            )
            if gpus or adapters or socket is not None:
                self.add_socket(socket, gpus, {adapter["name"]: adapter for adapter in adapters})
        self.add_pairs()
        self.add_nvlinks()

    def box(self, kind: str, title: str, detail: str, idle: bool = False) -> dict[str, Any]:
        left, width = COLUMNS[kind]
        most = int((width - 8) / CHARACTER_WIDTH)
        lines = [text if len(text) <= most else text[: most - 1] + "…" for text in (title, detail)]
        place = {"x": left, "y": self.height, "width": width, "height": HEIGHT}
        self.boxes.append({"kind": kind + " idle" * idle, "lines": lines, "whole": f"{title}: {detail}", **place})
        return self.boxes[-1]

    def link(self, kind: str, path: str, label: str = "") -> None:
        self.links.append({"kind": kind, "path": path, "label": label, "x": 95, "y": self.height + HEIGHT / 2 - 4})

    def add_adapter(self, adapter: Mapping[str, Any]) -> None:
        active = [port["rate_gbps"] for port in adapter["ports"] if port["state"] == "active"]
        self.box(
            "adapter", adapter["name"], f"{' + '.join(map(str, active))} Gbit/s" if active else "no link", not active
        )
        self.middles[adapter["name"]] = self.height + HEIGHT / 2

    def add_socket(self, socket: int | None, gpus: list[Any], adapters: dict[str, Any]) -> None:
        cores = f"{self.hardware['topology']['cores_per_socket']} cores"
        own = self.box("socket", *(("Socket", "unknown") if socket is None else (f"Socket {socket}", cores)))
        nearest, edge = {pair["gpu"]: pair["device"] for pair in self.hardware["pairs"]}, sum(COLUMNS["socket"])
        for gpu in gpus:
            self.middles[gpu["index"]], pcie = self.height + HEIGHT / 2, gpu["pcie"]
            self.box("gpu", f"GPU {gpu['index']}", (gpu["name"] or "unknown").removeprefix("NVIDIA "))
            label = f"Gen{pcie['generation']} x{pcie['lanes']}" if pcie["generation"] and pcie["lanes"] else ""
            self.link("pcie", f"M{edge} {self.middles[gpu['index']]}H{COLUMNS['gpu'][0]}", label)
            if nearest.get(gpu["index"]) in adapters:
                self.add_adapter(adapters.pop(nearest[gpu["index"]]))
            self.height += ROW
        for adapter in adapters.values():
            self.add_adapter(adapter)
            self.link("pcie", f"M{edge} {self.middles[adapter['name']]}H{COLUMNS['adapter'][0]}")
            self.height += ROW
        self.height = max(self.height, own["y"] + ROW)
        own["height"] = self.height - own["y"] - (ROW - HEIGHT)

    def add_pairs(self) -> None:
        for pair in self.hardware["pairs"]:
            ends = sum(COLUMNS["gpu"]), self.middles[pair["gpu"]], COLUMNS["adapter"][0], self.middles[pair["device"]]
            self.link("far" if pair["distance"] == "system" else "nearest", "M{} {}L{} {}".format(*ends))

    def add_nvlinks(self) -> None:
        """Draw an arc for each pair of GPUs, or one shared line if every GPU is linked to every other."""
        edge = sum(COLUMNS["gpu"])
        pairs = [tuple(link["gpus"]) for link in self.hardware["nvlinks"] if set(link["gpus"]) <= set(self.middles)]
        joined = sorted({gpu for pair in pairs for gpu in pair})
        if pairs and pairs == list(itertools.combinations(joined, 2)):
            rows = [self.middles[gpu] + 10 for gpu in joined]
            self.link("nvlink", "".join(f"M{edge} {row}h16" for row in rows) + f"M{edge + 16} {min(rows)}V{max(rows)}")
            return
        for one, other in pairs:
            top, bottom = self.middles[one] + 10, self.middles[other] + 10
            reach = edge + min(55, 10 + abs(bottom - top) / 6)
            self.link("nvlink", f"M{edge} {top}C{reach} {top} {reach} {bottom} {edge} {bottom}")
