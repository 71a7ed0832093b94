"""Test an RDMA port with a queue pair that writes to itself. Call `transfer` through `isolated.call`.

The test calls libibverbs directly, so the host needs no compiler, and no port is opened to the network.
"""

from __future__ import annotations

import ctypes
import errno
import ipaddress
import mmap
import os
from typing import Any, Protocol

from ..system import process
from . import abi

# The test copies the first half of a buffer into the second half. This is the size of one half, in bytes.
HALF = 2 << 20
SECONDS = 30
UNSUPPORTED = (errno.EOPNOTSUPP, errno.EPROTONOSUPPORT, errno.ENOSYS)


class UnableError(Exception):
    """Nothing is wrong with the port, but this transfer cannot be made on it."""


class Buffer(Protocol):
    address: int

    def write(self, data: bytes) -> None:
        """Fill the buffer with `data`."""

    def read(self) -> bytes:
        """Return the whole content of the buffer."""


class HostMemory:
    def __init__(self) -> None:
        self.pages = mmap.mmap(-1, 2 * HALF, flags=mmap.MAP_PRIVATE)
        self.address = ctypes.addressof(ctypes.c_char.from_buffer(self.pages))

    def write(self, data: bytes) -> None:
        self.pages[:] = data

    def read(self) -> bytes:
        return self.pages[:]


def fail(name: str, number: int) -> Exception:
    message = f"{name}: {os.strerror(number)}"
    return (
        UnableError(f"the adapter's driver does not support {message}")
        if number in UNSUPPORTED
        else RuntimeError(message)
    )


def has_dmabuf() -> bool:
    try:
        return hasattr(ctypes.CDLL(abi.LIBRARY), "ibv_reg_dmabuf_mr")
    except OSError:
        return False


class Port:
    def __init__(self, device: str, number: int) -> None:
        self.library, self.number = ctypes.CDLL(abi.LIBRARY, use_errno=True), number
        self.context = self.make("ibv_open_device", self.find(device))
        self.domain = self.make("ibv_alloc_pd", self.context)
        self.completions = self.make("ibv_create_cq", self.context, 4, None, None, 0)
        wanted = abi.QpInitAttr(None, self.completions, self.completions, None, abi.QpCap(1, 1, 1, 1), abi.RELIABLE, 1)
        self.pair = self.make("ibv_create_qp", self.domain, ctypes.byref(wanted))
        self.connect()

    def make(self, name: str, *arguments: object) -> ctypes.c_void_p:
        function = getattr(self.library, name)
        function.restype = ctypes.c_void_p
        made = function(*arguments)
        if not made:
            raise fail(name, ctypes.get_errno())
        return ctypes.c_void_p(made)

    def call(self, name: str, *arguments: object) -> None:
        status = getattr(self.library, name)(*arguments)
        if status:
            raise fail(name, status if status > 0 else ctypes.get_errno())

    def find(self, name: str) -> Any:
        count = ctypes.c_int()
        listed = ctypes.cast(
            self.make("ibv_get_device_list", ctypes.byref(count)), ctypes.POINTER(ctypes.POINTER(abi.Device))
        )
        for device in listed[: count.value]:
            if device.contents.name.decode() == name:
                if device.contents.node_type != abi.CHANNEL_ADAPTER:
                    raise UnableError("it speaks neither InfiniBand nor RoCE")
                return device
        raise RuntimeError("libibverbs does not list it, for lack of its provider or of access to /dev/infiniband")

    def gid(self, index: int) -> ipaddress.IPv6Address:
        raw = ctypes.create_string_buffer(16)
        self.library.ibv_query_gid(self.context, self.number, index, raw)
        return ipaddress.IPv6Address(raw.raw)

    def own_address(self, port: abi.PortAttr) -> abi.AhAttr:
        """The address with which the port reaches itself.

        RoCE has GIDs for each IP address, and lists the RoCE v2 GID after the v1 GID. The last IPv4 GID is preferred.
        """
        index, ethernet = 0, port.link_layer == abi.ETHERNET
        if ethernet:
            gids = enumerate(map(self.gid, range(min(port.gid_tbl_len, 256))))
            usable = [(bool(gid.ipv4_mapped), at) for at, gid in gids if int(gid) and not gid.is_link_local]
            if not usable:
                raise UnableError("RoCE needs an IP address, and its interface has none")
            index = max(usable)[1]
        route = abi.GlobalRoute((ctypes.c_uint64 * 2).from_buffer_copy(self.gid(index).packed), 0, index, 1)
        return abi.AhAttr(route, port.lid, is_global=ethernet or port.flags & abi.GRH_REQUIRED, port_num=self.number)

    def connect(self) -> None:
        port = abi.PortAttr()
        self.call("ibv_query_port", self.context, self.number, ctypes.byref(port))
        settings = abi.QpAttr(
            path_mtu=port.active_mtu,
            dest_qp_num=abi.at(self.pair, abi.Qp).qp_num,
            qp_access_flags=abi.WRITABLE,
            ah_attr=self.own_address(port),
            min_rnr_timer=12,
            port_num=self.number,
            timeout=18,
            retry_cnt=7,
        )
        for settings.qp_state, mask in abi.TRANSITIONS:
            self.call("ibv_modify_qp", self.pair, ctypes.byref(settings), mask)

    def register(self, address: int, dmabuf: int | None) -> Any:
        start, size = ctypes.c_uint64(address), ctypes.c_size_t(2 * HALF)
        if dmabuf is None:
            return abi.at(self.make("ibv_reg_mr", self.domain, start, size, abi.WRITABLE), abi.Mr)
        made = self.make("ibv_reg_dmabuf_mr", self.domain, ctypes.c_uint64(0), size, start, dmabuf, abi.WRITABLE)
        return abi.at(made, abi.Mr)

    def copy_half(self, address: int, region: Any) -> None:
        operations, done = abi.at(self.context, abi.Context), abi.Wc()
        piece = abi.Sge(address, HALF, region.lkey)
        request = abi.SendWr(sg_list=ctypes.pointer(piece), num_sge=1, remote_addr=address + HALF, rkey=region.rkey)
        status = operations.post_send(self.pair, ctypes.byref(request), ctypes.byref(ctypes.c_void_p()))
        if status:
            raise fail("ibv_post_send", status)
        if not process.wait_until(lambda: operations.poll_cq(self.completions, 1, ctypes.byref(done)), SECONDS):
            raise RuntimeError(f"the RDMA write did not complete within {SECONDS} s")
        if done.status:
            self.library.ibv_wc_status_str.restype = ctypes.c_char_p
            raise RuntimeError(f"the RDMA write ended with: {self.library.ibv_wc_status_str(done.status).decode()}")


def transfer(device: str, number: int, memory: Buffer, dmabuf: int | None = None) -> dict[str, object]:
    """Have the adapter copy the first half of `memory` into its second."""
    data = os.urandom(HALF)
    memory.write(data + bytes(HALF))
    try:
        port = Port(device, number)
        port.copy_half(memory.address, port.register(memory.address, dmabuf))
    except UnableError as error:
        return {"unable": str(error)}
    if memory.read() != data + data:
        raise RuntimeError("the RDMA write completed, but its data did not arrive")
    return {"mebibytes": HALF >> 20}
