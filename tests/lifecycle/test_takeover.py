"""Hosts on which somebody had set up Slurm by hand, with a job in the queue."""

import pytest
import yaml
from hosts import Sandbox, jobs, standin
from hosts.playbook import play

COMMON = """SlurmctldHost=gpu-test(127.0.0.1)
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
GresTypes=gpu
maxjobcount=777
NodeName=gpu-test NodeAddr=127.0.0.1 Gres=gpu:2
PartitionName=theirs Nodes=gpu-test Default=YES MaxTime=4:00:00
"""
ONE_NODE = "Name=gpu File=/dev/nvidia[0-1]\n"
SHARED_GRES = "NodeName=other[1-2] Name=gpu File=/dev/nvidia[0-7]\nnodename=gpu-test name=gpu file=/dev/nvidia[0-1]\n"
WAYS = {
    "as root in /var/spool": {"slurm.conf": f"ClusterName=lab\n{COMMON}", "gres.conf": ONE_NODE},
    "with an include": {
        "slurm.conf": f"include /etc/slurm/site.conf\nSlurmUser=slurm\n{COMMON}",
        "site.conf": "clustername=lab\nstatesavelocation=/var/spool/ctld\n",
        "gres.conf": SHARED_GRES,
    },
}
RESET = """
pkill -x 'slurmctld|slurmd' || true; while pgrep -x 'slurmctld|slurmd'; do sleep 0.1; done
rm -rf /etc/slurm/* /var/lib/gpunode /var/spool/*
install -d -o slurm /var/spool/ctld; mkdir /var/spool/slurmd /var/spool/cron
"""
LIBRARIES = "munge libhwloc15 libnuma1 libjson-c5 libyaml-0-2 libdbus-1-3 dbus logrotate"
STUB = """mkdir -p /tmp/{0}/DEBIAN; cd /tmp
printf '%s: %s\\n' Package {0} Version 99 Architecture all Maintainer x Description x Conflicts {1} >{0}/DEBIAN/control
dpkg-deb --build {0}; dpkg --install {0}.deb
"""


def start_by_hand(host, files, folder="/etc/slurm", prefix="/usr"):
    for name, text in files.items():
        host.write(f"{folder}/{name}", text)
    host.write(f"{folder}/cgroup.conf", f"CgroupPlugin={'cgroup/v1' if host.release == '12' else 'disabled'}\n")
    host.run("pgrep -x munged || { install -d -o munge /run/munge; runuser -u munge /usr/sbin/munged; }; nvidia-smi -L")
    environment = f"export SLURM_CONF={folder}/slurm.conf PATH={prefix}/sbin:{prefix}/bin:$PATH;"
    host.run(f"{environment} slurmctld; slurmd -d {prefix}/sbin/slurmstepd")
    return host.run(f"{environment} sbatch --parsable --hold --gpus=1 --wrap true", user="alice").stdout.split()


def unpack_slurm(host, prefix):
    """Debian's programs, without Debian's packages."""
    host.run(
        "for deb in /srv/mirror/slurm*.deb; do dpkg-deb -x $deb /tmp/slurm; done;"
        ' for program in /tmp/slurm/usr/*bin/*-wlm; do [ ! -e $program ] || mv $program "${program%-wlm}"; done;'
        f" mkdir -p {prefix}; cp -a /tmp/slurm/usr/. {prefix}; dirname {prefix}/lib/*/slurm-wlm/libslurmfull.so"
        " >/etc/ld.so.conf.d/slurm.conf; ldconfig"
    )


@pytest.fixture(scope="module")
def packaged(host):
    host.run("apt-get update; apt-get install -y --no-install-recommends munge slurmctld slurmd slurm-client")
    return host


@pytest.fixture
def bare():
    with Sandbox.temporary() as sandbox:
        standin.install(sandbox, 2)
        sandbox.run(f"apt-get update; apt-get install -y --no-install-recommends {LIBRARIES}; mkdir /var/spool/slurmd")
        yield sandbox


@pytest.mark.parametrize("way", WAYS)
def test_a_takeover_with_the_suggested_variables_keeps_the_queue_and_settings(packaged, way):
    packaged.run(RESET)
    held = start_by_hand(packaged, WAYS[way])
    refused = play(packaged, env={"ANSIBLE_STDOUT_CALLBACK": "gpunode.hpc.terminal"}).failed("replace_config=true")
    variables = yaml.safe_load(refused.output.partition("present settings:")[2].partition("Add -v")[0])
    play(packaged, slurm_single_node_replace_config=True).failed(
        f"the partition theirs would be removed together with its jobs (job {held[0]})"
    )
    play(packaged, slurm_single_node_replace_config=True, **variables).passed()
    assert jobs.queue(packaged, "%i") == held
    assert [jobs.setting(packaged, key) for key in ("ClusterName", "MaxJobCount")] == ["lab", "777"]
    assert packaged.run("sinfo -h -o '%P %l'; stat -c '%U %a' /var/spool").stdout == "theirs* 4:00:00\nroot 755\n"
    packaged.run(f"scontrol release {held[0]}")
    jobs.settle(packaged)
    assert packaged.run(f"squeue -h -t all -o %T -j {held[0]}").stdout == "COMPLETED\n"


def test_a_folder_that_holds_other_things_keeps_its_owner(packaged):
    options = {"slurm_single_node_force": True}
    refused = play(packaged, slurm_single_node_config={"StateSaveLocation": "/var/spool"}, **options)
    assert refused.failed("the user slurm cannot write there").changed == 0
    play(packaged, slurm_single_node_config={"StateSaveLocation": "/tmp"}, **options).passed()
    assert packaged.run("stat -c '%U %a' /tmp /var/spool").stdout == "root 1777\nroot 755\n"


def test_schedmds_packages_are_used_and_mysql_is_not_removed(bare):
    """Empty packages stand in for SchedMD's and for MySQL."""
    unpack_slurm(bare, "/usr")
    for name in ("slurm-smd", "slurm-smd-slurmctld", "slurm-smd-slurmd", "slurm-smd-client"):
        bare.run(STUB.format(name, "slurm-wlm-basic-plugins"))
    bare.run(STUB.format("slurm-smd-slurmdbd", "slurmdbd") + STUB.format("mysql-server", "mariadb-server"))
    play(bare).passed().said("srun ran job")
    assert play(bare, slurm_single_node_accounting=True).failed("would remove mysql-server").changed == 0
    bare.run("dpkg -s slurm-smd mysql-server; ! dpkg -s slurmd")


@pytest.mark.parametrize("prefix", ["/usr/local", "/opt/slurm"])
def test_a_slurm_that_was_built_by_hand_is_used(bare, prefix):
    unpack_slurm(bare, prefix)
    if prefix != "/usr/local":
        bare.write("/etc/systemd/system/slurmctld.service", f"[Service]\nExecStart={prefix}/sbin/slurmctld -D\n")
    plugins = f"PluginDir={prefix}/lib/x86_64-linux-gnu/slurm-wlm\n"
    files = {"slurm.conf": f"ClusterName=lab\n{plugins}{COMMON}".replace("theirs", "gpu"), "gres.conf": ONE_NODE}
    held = start_by_hand(bare, files, f"{prefix}/etc", prefix)
    play(bare, slurm_single_node_replace_config=True).passed().said("srun ran job")
    assert play(bare).passed().changed == 0
    assert bare.run("bash -lc 'squeue -h -o %i'; ! dpkg -s slurmd", user="alice").stdout.split() == held
