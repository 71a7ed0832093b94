"""Made-up facts for the planners, and made-up sysfs trees for the code that gathers facts."""

from pathlib import Path
from types import SimpleNamespace

import pytest
from fake_slurm import FakeSlurm

from plugins.module_utils.facts.model import HostFacts
from plugins.module_utils.hardware.model import Gpu, GpuInfo, MigDevice, Topology
from plugins.module_utils.slurm import config, record, syntax
from plugins.module_utils.slurm.apply import gres_file
from plugins.module_utils.slurm.gather import facts as slurm_facts
from plugins.module_utils.slurm.install import CHECKPOINT
from plugins.module_utils.slurm.model import Jobs, SlurmFacts
from plugins.module_utils.slurm.plan.memory import Share
from plugins.module_utils.toolchain import checks
from plugins.plugin_utils.slurm import cluster, node
from plugins.plugin_utils.slurm import host as host_planner

SHARED = Path(__file__).parents[2] / "shared" / "hardware"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the public captures in ../shared are absent")


def gpu(minor, name="NVIDIA H100 80GB HBM3", **more):
    usual = Gpu(
        index=minor,
        minor=minor,
        uuid=f"GPU-{minor}",
        name=name,
        pci_address=None,
        memory_mib=81559,
        bar1_mib=None,
        compute_capability="9.0",
        numa_node=None,
        mig={"enabled": False, "devices": []},
        lost=False,
    )
    return complete(Gpu, usual | more)


def mig(*profiles):
    devices = [
        MigDevice(
            index=at,
            gpu_instance_id=at + 1,
            compute_instance_id=0,
            memory_mib=9984,
            profile=profile,
            uuid=f"MIG-{at}",
            start=at,
        )
        for at, profile in enumerate(profiles)
    ]
    return {"enabled": True, "devices": devices}


def complete(model, fields):
    """A builder must give exactly the fields of the type, so that tests cannot drift from what a host returns."""
    assert set(fields) == set(model.__annotations__), set(fields) ^ set(model.__annotations__)
    return fields


def gpu_info(gpus, problem=None, **more):
    status = "gpu_lost" if problem else "ok"
    found = GpuInfo(status=status, gpus=gpus, problem=problem, driver_version="580", nvidia_smi="/usr/bin/nvidia-smi")
    return complete(GpuInfo, {**found, "missing": [], "nvlinks": [], "notes": [], **more})


def topology(sockets=2, cores=56, threads=2, memory=2063917, **more):
    found = {
        "cpus": sockets * cores * threads,
        "sockets": sockets,
        "cores_per_socket": cores,
        "threads_per_core": threads,
        "equal_sockets": True,
        "hybrid": False,
        "memory_mib": memory,
        "numa_nodes": [{"id": node, "sockets": [node]} for node in range(sockets)],
        "cpu_limit": None,
        "memory_limit_mib": None,
        **more,
    }
    return complete(Topology, found)


def settings_of(text):
    return config.settings(syntax.parse_lines(text))


def origin(**more):
    unbuilt = dict.fromkeys(("is_built", "is_to_build", "switches", "has_wrong_links", "builds_by_default"), False)
    return {"system": "debian 13", "packages": {}, "former_version": None, "missing_for_build": [], **unbuilt, **more}


def host(stored=None, checkpoint=None, loaded=(), **more):
    """`stored` is the host's record, and `checkpoint` the slurm.conf that an unfinished change replaced."""
    found = {
        "unknown_system": None,
        "peer": None,
        "state_version": None,
        "prefix_was_found": False,
        "origin": origin(),
        "checkpoint": checkpoint and "unfinished",
        "full_disks": [],
        "history": [],
        "shows_commands": False,
        "accounting": {"obstacle": None, "is_ready": False, "default_qos": {}},
        "current_daemons": [],
        "active_daemons": [],
        "other_files": [],
        "prefix": None,
        "config_dir": "/etc/slurm",
        "installed": True,
        "version": "23.11.4",
        "programs": {
            name: f"/usr/sbin/{name}"
            for name in ("slurmctld", "slurmd", "slurmstepd", "slurmdbd", "scontrol", "sacctmgr")
        },
        "plugin_dir": "/usr/lib/slurm",
        "plugins": ["cgroup_v1", "cgroup_v2", "job_submit_lua"],
        "missing_packages": [],
        "munge_socket": None,
        "has_account": True,
        "systemd": True,
        "cgroup_version": 2,
        "rdma": False,
        "kernel": "6.8.0",
        "hostname": "dgx",
        "address": "127.0.0.1",
        "has_second_address": True,
        "loopback_sources": ["127.0.0.1"],
        "ip_program": "/sbin/ip",
        "net_admin": True,
        "saved_cluster": None,
        "rotated_logs": ["/var/log/slurm/*.log"],
        "files": {},
        "folders": {},
        "in_use": False,
        "queue": [],
        "slurmdbd_conf": None,
        "absent_programs": [],
        **more,
    }
    records = {record.NAME: {"config": stored}}
    if checkpoint:
        records[CHECKPOINT] = {"files": on_disk(slurm_conf=checkpoint)}
    texts = {path: file["content"] for path, file in found["files"].items()}
    slurm = FakeSlurm(texts, records, found["hostname"], found["slurmdbd_conf"])
    current = slurm_facts.current(slurm, found["files"], list(loaded))
    return complete(SlurmFacts, {"current": current, **found})


def queued(job="7", running=False, **more):
    usual = Jobs(
        ids=[job],
        user="ldapuser",
        waiting=not running,
        partitions=["gpu"],
        nodes=["dgx"] if running else [],
        node_count=1,
        cpus=1,
        memory_mib=1000,
        minutes=None,
        gres={"gpu": 1},
        features="",
    )
    return complete(Jobs, usual | more)


def read_file(variable, path, limit):
    return Path(path).read_bytes()


def on_disk(**contents):
    return {
        f"/etc/slurm/{name.replace('_', '.')}": {"content": text, "owner": "root", "mode": "0644"}
        for name, text in contents.items()
    }


def shares_of(whole):
    """What job_submit.lua fills in, by partition."""
    return {name: Share(*share) for name, share in (whole["shared"]["submit_rules"] or {}).get("shares", {}).items()}


class Planned:
    """A plan, with its files parsed. The defaults describe a DGX H100."""

    def __init__(self, variables=None, gpus=8, cpus=None, problem=None, run=None, **system):
        """`gpus` is a number, a list of GPUs, or a whole GpuInfo."""
        listed = [gpu(minor) for minor in range(gpus)] if isinstance(gpus, int) else gpus
        seen = gpu_info(listed, problem) if isinstance(listed, list) else listed
        facts = HostFacts(gpus=seen, topology=cpus or topology(), slurm=host(**system))
        own = node.plan(variables or {}, facts, read_file, **(run or {}))
        whole = cluster.plan(facts["slurm"], own, {}, [])
        self.plan = host_planner.plan(facts, own, whole, "dgx")
        self.shares = shares_of(whole)
        self.files = {file["path"]: file["content"] for file in self.plan["files"]}
        self.text = self.files.get("/etc/slurm/slurm.conf", "")
        self.gres = self.files.get("/etc/slurm/gres.conf", "")
        self.conf = settings_of(self.text)
        self.cgroup = settings_of(self.files.get("/etc/slurm/cgroup.conf", ""))
        lines = syntax.parse_lines(self.text)
        self.node = next((line for line in lines if "nodename" in line), {})
        self.partitions = {line["partitionname"]: line for line in lines if "partitionname" in line}
        self.notes = " ".join(self.plan["summary"]["notes"])

    def applied(self):
        """The arguments that describe this host once the plan is in place."""
        listed = ((file["path"], file["content"], file["mode"]) for file in self.plan["files"])
        files = {path: {"content": content, "owner": "root", "mode": mode} for path, content, mode in listed}
        written = "ours" if "slurmdbd" in self.plan["daemons"] else None
        return {"files": files, "stored": self.plan["record"], "in_use": True, "slurmdbd_conf": written}


class Cluster:
    """The facts of a cluster's hosts. The first host is the controller, and also runs jobs."""

    def __init__(self, count, variables=None, stored=None, **system):
        self.variables, self.hosts = variables or {}, {}
        for number in range(count):
            name, address = f"node{number}", f"10.0.{number // 250}.{number % 250 + 1}"
            peer = {"addresses": ["127.0.0.1", address], "routed_from": None, "user_ids": {"alice": 1000}}
            peer["firewalld"] = False
            listed = [
                gpu(minor, f"NVIDIA {'H100' if number % 2 == 0 else 'A40'}") for minor in range(8 - number % 2 * 4)
            ]
            peer |= {"clock_ahead": 1, "network_config": False}
            slurm = host(hostname=name, peer=peer, stored=None if number else stored, **system)
            self.hosts[name] = HostFacts(gpus=gpu_info(listed), topology=topology(), slurm=slurm)

    def plan(self, absent=(), without_driver=()):
        """Return the cluster's plan, and set `plans` to the plan of each host that was not refused."""
        present = {name: facts for name, facts in self.hosts.items() if name not in absent}
        place = {"controller": "node0", "nodes": list(self.hosts), "address": "", "ansible_host": ""}
        own = {
            name: node.plan(
                self.variables,
                facts,
                read_file,
                cluster=place | {"name": name},
                pending=dict.fromkeys(["driver", "changes"], name in without_driver),
            )
            for name, facts in present.items()
        }
        members = {name: each["member"] for name, each in own.items() if name != "node0"}
        whole = cluster.plan(present["node0"]["slurm"], own["node0"], members, list(self.hosts)[1:])
        joining = (name for name in present if name not in whole["refused"])
        self.plans = {name: host_planner.plan(present[name], own[name], whole, name) for name in joining}
        return whole


def sysfs(cores, offline=(), nodes=None):
    """`cores` lists (package id, CPUs) for each core."""
    online = [cpu for _package, cpus in cores for cpu in cpus if cpu not in offline]
    tree = {"sys/devices/system/cpu/online": ",".join(map(str, online)), "proc/meminfo": "MemTotal: 8389000 kB"}
    for package, cpus in cores:
        for cpu in cpus:
            folder = f"sys/devices/system/cpu/cpu{cpu}/topology"
            tree[f"{folder}/physical_package_id"] = package
            tree[f"{folder}/thread_siblings_list"] = ",".join(map(str, cpus))
    return tree | {f"sys/devices/system/node/node{node}/cpulist": cpus for node, cpus in (nodes or {}).items()}


def tool_host(glibc="2.36", architecture="x86_64", **versions):
    """The facts about a host's build tools. A version of None means that the tool is missing."""
    usual = {
        "make": "4.3",
        "patch": "2.7.6",
        "binutils": "2.40",
        "gcc": "12.2.0",
        "python": "3.11.2",
        "cmake": "3.25.1",
    }
    present = {name: version for name, version in (usual | versions).items() if version}
    more = {"nvcc": "/usr", "runtime_dir": "/usr/lib", "include_dir": "/usr/include", "library": "/usr/lib/libcudnn.so"}
    return {
        "prefix": "/p",
        "architecture": architecture,
        "glibc": glibc,
        "tools": {name: [checks.tool(name, version, f"/usr/bin/{name}") | more] for name, version in present.items()},
        "programs": {name: f"/usr/bin/{name}" for name in ("gcc", "g++", "perl", "zip", "unzip", "srun")},
        "lacking_libraries": [],
        "certificates": "/etc/ssl",
    }


def gres_conf(gpus, cpus=None, shards=0):
    """The text that the module gres_conf writes."""
    module = SimpleNamespace(params={"shards": shards}, check_mode=True)
    return gres_file.converge(module, gpus, "/nonexistent", cpus or {})["content"]
