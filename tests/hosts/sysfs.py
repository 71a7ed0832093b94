"""Made-up PCI buses with GPUs and RDMA adapters, for a snapshot or to lay over a test host's sysfs."""

import struct

# Where the kernel has no RDMA core, the class is missing, and nothing can be mounted on it.
MOUNT = """#!/bin/sh -e
mount --bind /etc/standin/sys/bus/pci/devices /sys/bus/pci/devices
for device in /sys/devices/virtual/infiniband/*; do
  [ ! -e "$device" ] || ln -sf "$device"/* "/etc/standin/sys/class/infiniband/${device##*/}"
done
if [ -e /sys/class/infiniband ]; then
  mount --bind /etc/standin/sys/class/infiniband /sys/class/infiniband
else
  mkdir /run/real-sys
  mount --bind /sys /run/real-sys
  ln -s /run/real-sys/class/* /etc/standin/sys/class
  mount --bind /etc/standin/sys/class /sys/class
fi
"""


def write_tree(root, files):
    for path, content in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(f"{content}\n")
    return str(root)


class Sysfs:
    """A made-up host. A route is a host bridge and the buses of the bridges below it, such as '00/01/02'."""

    def __init__(self, root):
        self.root, self.gpus, self.cards = root, [], 0
        self.bus = root / "sys/bus/pci/devices"
        for folder in (root / "sys/class/infiniband", self.bus):
            folder.mkdir(parents=True)

    def card(self, route, node, vendor="0x15b3", kind="0x020700", device="0x1021"):
        self.cards += 1
        bridge, *buses = route.split("/")
        folder = self.root / f"sys/devices/pci0000:{bridge}"
        for address in (*(f"0000:{bus}:00.0" for bus in buses), f"0001:{self.cards:02x}:00.0"):
            folder /= address
            if not (self.bus / address).is_symlink():
                (self.bus / address).symlink_to(folder)
        write_tree(folder, {"numa_node": node, "vendor": vendor, "class": kind, "device": device})
        return folder

    def gpu(self, route, node=0):
        folder = self.card(route, node, "0x10de", "0x030200", "0x2330")
        self.gpus.append({"index": len(self.gpus), "pci_address": folder.name})
        return folder

    def plug(self, name, route, node=0):
        """Link an RDMA device to a new PCI card, without giving the device any ports."""
        folder, card = self.root / "sys/class/infiniband" / name, self.card(route, node)
        for each in (folder, card / "infiniband" / name):
            each.mkdir(parents=True, exist_ok=True)
        (folder / "device").symlink_to(card)

    def adapter(self, name, route, node=0, state="4: ACTIVE", layer="InfiniBand", rate=400):
        folder = self.root / "sys/class/infiniband" / name
        port = {"state": state, "link_layer": layer, "rate": f"{rate} Gb/sec (4X)", "phys_state": "5: LinkUp\r\n"}
        write_tree(folder / "ports/1", port)
        if route:
            self.plug(name, route, node)
        return folder

    def access_control(self, bus, control):
        """Write a bridge's PCI config space, with ACS as its second extended capability."""
        capabilities = struct.pack("<I12xIHH", 0x110 << 20 | 0x1, 0xD, 0x5F, control)
        (self.bus / f"0000:{bus}:00.0/config").write_bytes(bytes(0x100) + capabilities.ljust(0xF00, b"\0"))

    def lay_over(self, host):
        """Mount this tree over the host's sysfs. A software RDMA device keeps its real attributes."""
        host.put(self.root, "/etc/standin", f"--transform=s|^{self.root}|/etc/standin|")
        host.at_boot("standin-sysfs", MOUNT)
