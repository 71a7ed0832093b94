"""The planners of the roles for the driver, RDMA and GPUDirect."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from ..driver import plan as driver
from ..driver import upgrade
from ..gpudirect import plan as gpudirect
from ..ofed import allotment
from ..ofed import plan as ofed

PLANNERS: dict[str, Callable[..., Mapping[str, object]]] = {
    "driver": driver.plan,
    "driver_upgrade": upgrade.plan,
    "gpudirect": gpudirect.plan,
    "ipoib": allotment.plan,
    "ipoib_claim": allotment.claim,
    "ofed": ofed.plan,
}
