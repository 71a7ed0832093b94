"""Tell a user how to reach a port on the loopback address of a node."""

from __future__ import annotations

import getpass
import os
import socket
from collections.abc import Mapping

from ...slurm.config import Config
from ...system.network import short_name


def ssh_line(config: Config, node: str, port: int) -> str:
    """Return the ssh command for a tunnel to the port. It goes through the address that the user logged in to."""
    login_host, user = os.environ.get("SLURM_SUBMIT_HOST") or socket.gethostname(), getpass.getuser()
    connection, keys = os.environ.get("SSH_CONNECTION", ""), config.nodes.get(node, {})
    # The sshd of `gpunode editor` has no socket, and so does not know the address.
    address, ssh_port = connection.split()[-2:] if connection and "UNKNOWN" not in connection else (login_host, "22")
    tunnel = f"ssh -N -L {port}:127.0.0.1:{port}"
    if not config.in_cluster or short_name(login_host) == short_name(keys.get("nodehostname", node)):
        port_option = "" if ssh_port == "22" else f" -p {ssh_port}"
        return f"{tunnel}{port_option} {user}@{address}"
    jump = (f"[{address}]" if ":" in address else address) + ("" if ssh_port == "22" else f":{ssh_port}")
    return f"{tunnel} -J {user}@{jump} {user}@{keys.get('nodeaddr', node)}"


def directions(config: Config, node: str, port: int, path: str = "/") -> dict[str, str]:
    return {"ssh": ssh_line(config, node, port), "url": f"http://127.0.0.1:{port}{path}"}


def lines(found: Mapping[str, str]) -> list[str]:
    return ["On your own machine, run:", "", f"  {found['ssh']}", "", "Then open:", "", f"  {found['url']}", ""]
