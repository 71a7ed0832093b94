"""Stand-in GPUs: an nvidia-smi that replays a report, and device files with nothing behind them."""

from pathlib import Path

from . import images

# Like the real program, it makes the device files, so that they are missing after every boot.
NVIDIA_SMI = """#!/bin/sh
[ ! -e /etc/standin-gpus/fault ] || . /etc/standin-gpus/fault
while read -r minor; do
  [ -e "/dev/nvidia$minor" ] || mknod -m 666 "/dev/nvidia$minor" c 195 "$minor"
done </etc/standin-gpus/minors
case "$*" in
  "-q -x" | "-q -x -i "*) cat /etc/standin-gpus/nvidia-smi.xml ;;
  topo* | nvlink*) cat "/etc/standin-gpus/$1.txt" ;;
  -L) cat /etc/standin-gpus/list.txt ;;
  --query-gpu=index,uuid*) cut -d, -f1 /etc/standin-gpus/capabilities | nl -v0 -w1 -s', ' ;;
  --query-gpu=*) cat /etc/standin-gpus/capabilities ;;
esac
"""
# Its link is one that any machine's memory outruns.
GPU = """  <gpu id="0000{address}">
    <product_name>{name}</product_name>
    <mig_mode><current_mig>Disabled</current_mig></mig_mode>
    <mig_devices>None</mig_devices>
    <serial>16549230{minor:05}</serial>
    <uuid>{uuid}</uuid>
    <minor_number>{minor}</minor_number>
    <pci>
      <pci_bus_id>0000{address}</pci_bus_id>
      <pci_gpu_link_info>
        <pcie_gen><max_link_gen>1</max_link_gen></pcie_gen>
        <link_widths><max_link_width>1x</max_link_width><current_link_width>1x</current_link_width></link_widths>
      </pci_gpu_link_info>
    </pci>
    <fb_memory_usage><total>81559 MiB</total></fb_memory_usage>
    <bar1_memory_usage><total>131072 MiB</total></bar1_memory_usage>
  </gpu>
"""


def uuid(index):
    return f"GPU-5eed0000-0000-4000-8000-{index:012x}"


def report(count, addresses=(), name="NVIDIA H100 80GB HBM3"):
    """`nvidia-smi -q -x` for `count` GPUs, whose minors are not their indexes."""
    addresses = [*addresses, *(f"00a1:{bus:02X}:00.0" for bus in range(count))]
    gpus = "".join(
        GPU.format(address=addresses[index], name=name, uuid=uuid(index), minor=(index + 1) % count)
        for index in range(count)
    )
    return (
        '<?xml version="1.0" ?>\n<!DOCTYPE nvidia_smi_log SYSTEM "nvsmi_device_v13.dtd">\n<nvidia_smi_log>\n'
        f"  <driver_version>580.105.08</driver_version>\n  <attached_gpus>{count}</attached_gpus>\n"
        f"{gpus}</nvidia_smi_log>\n"
    )


def libcuda():
    source = Path(__file__).parents[1] / "fixtures/standin/libcuda.c"
    command = ["gcc", "-shared", "-fPIC", "-Wl,-soname,libcuda.so.1", source, "-o", "libcuda.so.1"]
    return images.cached("libcuda", source.read_bytes(), lambda new: images.run(*command, cwd=new)) / "libcuda.so.1"


def install_libcuda(host):
    host.write("/usr/lib/libcuda.so.1", libcuda().read_bytes())


def bridge(host):
    """An NVLink between the first two GPUs."""
    host.write("/etc/standin-gpus/topo.txt", "\tGPU0\tGPU1\nGPU0\t X \tNV1\nGPU1\tNV1\t X \n")
    host.write("/etc/standin-gpus/nvlink.txt", "GPU 0: Stand-in\n\t Link 0: 0.1 GB/s\n")


def install(host, count, *, mixed=False, addresses=()):
    """Give the host `count` GPUs, at `addresses`, or on the guest's spare PCI devices where there are such.

    With `mixed`, the one behind /dev/nvidia1 is another model.
    """
    spare = host.run("grep -ls PCI_ID=1B36:0005 /sys/bus/pci/devices/*/uevent | cut -d/ -f6").stdout.split()
    host.write(
        "/etc/standin-gpus/nvidia-smi.xml",
        report(count, addresses or spare).replace("H100 80GB HBM3", "GeForce RTX 3090", int(mixed)),
    )
    host.write("/etc/standin-gpus/minors", "".join(f"{minor}\n" for minor in range(count)))
    host.write("/etc/standin-gpus/capabilities", "".join(f"{uuid(index)}, 9.0\n" for index in range(count)))
    host.write("/etc/standin-gpus/list.txt", "".join(f"GPU {at}: Stand-in (UUID: {uuid(at)})\n" for at in range(count)))
    host.write("/usr/bin/nvidia-smi", NVIDIA_SMI, "755")


def activity(utilization=0, processes=(), ecc=0, more=""):
    """What the report says of a working GPU. Each process is its id, its MiB, and optionally its MIG instance."""
    listed = "".join(
        f"<process_info><gpu_instance_id>{[*instance, 'N/A'][0]}</gpu_instance_id>"
        f"<compute_instance_id>{0 if instance else 'N/A'}</compute_instance_id><pid>{pid}</pid><type>C</type>"
        f"<process_name>/secret/path --token=1</process_name><used_memory>{mib} MiB</used_memory></process_info>"
        for pid, mib, *instance in processes
    )
    return (
        f"<used>{sum(each[1] for each in processes)} MiB</used></fb_memory_usage>"
        f"<utilization><gpu_util>{utilization} %</gpu_util></utilization>"
        "<temperature><gpu_temp>41 C</gpu_temp></temperature>"
        f"<ecc_errors><volatile><dram_uncorrectable>{ecc}</dram_uncorrectable></volatile></ecc_errors>"
        f"{more}<processes>{listed}</processes>"
    )


def busy_report(count, activities=None, gone=()):
    """`activities` has the result of `activity` by index, and `gone` the indexes that the driver no longer lists."""
    head, *gpus = report(count).removesuffix("</nvidia_smi_log>\n").split("  <gpu id")
    parts = (
        "  <gpu id" + gpu.replace("</fb_memory_usage>", (activities or {}).get(index, activity()))
        for index, gpu in enumerate(gpus)
        if index not in gone
    )
    return head.replace(f">{count}<", f">{count - len(gone)}<") + "".join(parts) + "</nvidia_smi_log>\n"


def show(host, count, activities=None, gone=()):
    """Change what nvidia-smi says, so that no reader sees half of a file."""
    listing = "".join(f"GPU {at}: Stand-in (UUID: {uuid(at)})\n" for at in range(count) if at not in gone)
    host.run(
        f"cd /etc/standin-gpus; cat >new; mv new nvidia-smi.xml; printf '{listing}' >new; mv new list.txt",
        stdin=busy_report(count, activities, gone).encode(),
    )


def allow_mig(host):
    """The first GPU can then be divided. Like real instances, its own are gone after `rm /run/standin-mig`."""
    host.write("/etc/standin-gpus/mig.py", (Path(__file__).parents[1] / "fixtures/standin/mig.py").read_bytes())
    host.write("/etc/standin-gpus/fault", 'python3 -S /etc/standin-gpus/mig.py "$@" && exit; [ $? = 99 ] || exit 6\n')
