"""The structures and constants of infiniband/verbs.h that a loopback write needs. Unused fields are only padding."""

from __future__ import annotations

import ctypes
from ctypes import (
    CFUNCTYPE,
    POINTER,
    Structure,
    c_char,
    c_int,
    c_size_t,
    c_uint8,
    c_uint16,
    c_uint32,
    c_uint64,
    c_void_p,
)
from typing import Any

LIBRARY = "libibverbs.so.1"
CHANNEL_ADAPTER, ETHERNET, GRH_REQUIRED, RELIABLE = 1, 2, 1, 2
WRITABLE = 0b11  # locally and remotely
# The queue pair states INIT, RTR (ready to receive) and RTS (ready to send), each with the attribute mask it requires.
TRANSITIONS = ((1, 0x39), (2, 0x129181), (3, 0x12E01))


def fields(kind: Any, names: str) -> list[tuple[str, Any]]:
    return [(name, kind) for name in names.split()]


def at(pointer: c_void_p, structure: type[Structure]) -> Any:
    return ctypes.cast(pointer, POINTER(structure)).contents


class Device(Structure):
    _fields_ = (("_ops", c_void_p * 2), *fields(c_int, "node_type transport_type"), ("name", c_char * 64))


class Context(Structure):
    """The header's inline functions call through these pointers."""

    _fields_ = (
        ("_before", c_void_p * 12),
        ("poll_cq", CFUNCTYPE(c_int, c_void_p, c_int, c_void_p)),
        ("_between", c_void_p * 13),
        ("post_send", CFUNCTYPE(c_int, c_void_p, c_void_p, c_void_p)),
    )


class PortAttr(Structure):
    _fields_ = (
        *fields(c_int, "state max_mtu active_mtu gid_tbl_len"),
        ("_counters", c_uint32 * 4),
        *fields(c_uint16, "pkey_tbl_len lid sm_lid"),
        ("_link", c_uint8 * 8),
        *fields(c_uint8, "link_layer flags"),
        ("_later", c_uint8 * 16),
    )


class Mr(Structure):
    _fields_ = (*fields(c_void_p, "context pd addr"), ("length", c_size_t), *fields(c_uint32, "handle lkey rkey"))


class Qp(Structure):
    _fields_ = (("_owners", c_void_p * 6), *fields(c_uint32, "handle qp_num"))


class QpCap(Structure):
    _fields_ = fields(c_uint32, "max_send_wr max_recv_wr max_send_sge max_recv_sge max_inline_data")


class QpInitAttr(Structure):
    _fields_ = (
        *fields(c_void_p, "qp_context send_cq recv_cq srq"),
        ("cap", QpCap),
        *fields(c_int, "qp_type sq_sig_all"),
    )


class GlobalRoute(Structure):
    _fields_ = (
        ("dgid", c_uint64 * 2),
        ("flow_label", c_uint32),
        *fields(c_uint8, "sgid_index hop_limit traffic_class"),
    )


class AhAttr(Structure):
    _fields_ = (
        ("grh", GlobalRoute),
        ("dlid", c_uint16),
        *fields(c_uint8, "sl src_path_bits static_rate is_global port_num"),
    )


class QpAttr(Structure):
    _fields_ = (
        *fields(c_int, "qp_state cur_qp_state path_mtu path_mig_state"),
        *fields(c_uint32, "qkey rq_psn sq_psn dest_qp_num qp_access_flags"),
        ("cap", QpCap),
        *fields(AhAttr, "ah_attr alt_ah_attr"),
        *fields(c_uint16, "pkey_index alt_pkey_index"),
        *fields(c_uint8, "en_sqd_async_notify sq_draining max_rd_atomic max_dest_rd_atomic min_rnr_timer"),
        *fields(c_uint8, "port_num timeout retry_cnt rnr_retry alt_port_num alt_timeout"),
        ("rate_limit", c_uint32),
    )


class Sge(Structure):
    _fields_ = (("addr", c_uint64), *fields(c_uint32, "length lkey"))


class SendWr(Structure):
    """Opcode 0 is an RDMA write."""

    _fields_ = (
        *(("wr_id", c_uint64), ("next", c_void_p), ("sg_list", POINTER(Sge))),
        *fields(c_int, "num_sge opcode send_flags imm_data"),
        *(("remote_addr", c_uint64), ("rkey", c_uint32), ("_other_operations", c_uint32 * 19)),
    )


class Wc(Structure):
    _fields_ = (("wr_id", c_uint64), ("status", c_int), ("_details", c_uint32 * 9))
