"""The one stand-in for Slurm in unit tests. It replaces only the programs and the files, so the real client runs."""

import re

from plugins.module_utils.slurm.client import Slurm
from plugins.module_utils.system.process import Outcome

JOB = {
    "UserName": "alice",
    "Name": "train",
    "Partition": "gpu",
    "State": "RUNNING",
    "Reason": "None",
    "NodeList": "dgx",
    "StartTime": "1799991000",
    "TimeLeft": "1:00:00",
    "PriorityLong": "1",
    "Comment": "",
    "BatchHost": "dgx",
    "BatchFlag": "1",
    "Requeue": "1",
    "NumNodes": "1",
    "NumCPUs": "1",
    "NumTasks": "1",
    "tres-alloc": "cpu=1,mem=64000M",
    "tres-per-job": "gres:gpu:1",
    "QOS": "normal",
    "SubmitTime": "1799990000",
}
NODE = """NodeName={name} Arch=x86_64 CoresPerSocket=56
   CPUAlloc={cpus} CPUEfctv=224 CPUTot=224 CPULoad=0.01
   Gres={gres}
   GresUsed={held}
   RealMemory=2031149 AllocMem={memory} FreeMem=1000 Sockets=2 Boards=1
   State={state} ThreadsPerCore=2 TmpDisk=0 Weight=1 Owner=N/A MCS_label=N/A
   Partitions=gpu
   Reason={reason} [root@2026-01-01T00:00:00]
   Extra={extra}

"""
PARTITION = "PartitionName=gpu Default=YES QoS=N/A DefaultTime=NONE MaxTime=2-00:00:00 PriorityTier=1 PreemptMode=OFF\n"


def job_row(number, gres_given="", **fields):
    """A job as squeue prints it. `gres_given` is what `scontrol --details show job` says of its devices."""
    is_waiting = fields.get("State") == "PENDING"
    own = {
        "JobID": str(number),
        "JobArrayID": str(number),
        "given": gres_given,
        **({"NodeList": ""} if is_waiting else {}),
    }
    return JOB | own | fields


def node_record(name="dgx", state="IDLE", reason="", gres="gpu:h100:4(S:0)", extra="", held="", cpus=0, memory=0):
    """The last three are what jobs hold."""
    return NODE.format(**locals())


class FakeSlurm(Slurm):
    """`failing` has the outcomes of the programs that fail. `requests` collects the commands that make a change."""

    def __init__(self, files=None, records=None, hostname="dgx", slurmdbd_conf=None):
        self.prefix, self.config_dir, self.hostname, self.installed = None, "/etc/slurm", hostname, True
        self.programs = {name: f"/usr/bin/{name}" for name in ("scontrol", "srun")}
        self.files, self.records, self.slurmdbd_conf = files or {}, records or {}, lambda: slurmdbd_conf
        self.job_rows, self.node_records, self.qos_rows = [], [node_record()], []
        self.failing, self.requests, self.sacct_rows, self.reservations = {}, [], [], ""
        self.first_settings = {"authtype": "auth/none"}

    def file(self, path):
        return self.files.get(path, "")

    def stored(self, name):
        return self.records.get(name, {})

    def squeue(self, options):
        states, layout = options["--states"].split(","), [each.split(":") for each in options["--Format"].split(",")]
        rows = (row for row in self.job_rows if states == ["all"] or row["State"] in states)
        if "--jobs" in options:
            rows = (row for row in rows if options["--jobs"] in (row["JobID"], row["JobArrayID"].partition("_")[0]))
        rows = (row for row in rows if row["UserName"] == options.get("--user", row["UserName"]))
        return "".join("".join(row.get(name, "") + end for name, end in layout) + "\n" for row in rows)

    def sacct(self, options):
        names, end = options["--format"].split(","), options["--delimiter"]
        return "".join("".join(row.get(name, "") + end for name in names) + "\n" for row in self.sacct_rows)

    def scontrol_show(self, kind, name=""):
        if kind == "job":
            shown = (
                "JobId={JobID} JobName={Name}\n     Nodes={NodeList} CPU_IDs=0 Mem=1 GRES={given}\n   MinCPUsNode=1\n"
            )
            return "\n".join(shown.format(**row) for row in self.job_rows)
        nodes = (each for each in self.node_records if re.match(f"NodeName={name or '.*'} ", each))
        return {"nodes": "".join(nodes), "partitions": PARTITION, "reservations": self.reservations}.get(kind, "")

    def execute(self, name, *words, **_options):
        if name in self.failing:
            return self.failing[name]
        if name in ("squeue", "sacct"):
            return Outcome(0, getattr(self, name)(dict(word.partition("=")[::2] for word in words)), "")
        if "show" in words:
            return Outcome(0, self.scontrol_show(*words[words.index("show") + 1 :]), "")
        if name == "sacctmgr" and "list" in words:
            return Outcome(0, "\n".join(self.qos_rows), "")
        self.requests.append(" ".join([name, *words]))
        return Outcome(0, "7\n" if name == "sbatch" else "", "")
