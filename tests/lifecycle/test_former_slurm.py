"""A host on which somebody had set up Slurm by hand."""

BY_HAND = """ClusterName=lab
SlurmctldHost=gpu-test(127.0.0.1)
SlurmUser=slurm
ProctrackType=proctrack/linuxproc
StateSaveLocation=/var/lib/slurm/slurmctld
SlurmdSpoolDir=/var/lib/slurm/slurmd
SlurmctldPidFile=/run/slurmctld.pid
SlurmdPidFile=/run/slurmd.pid
SelectType=select/cons_tres
NodeName=gpu-test NodeAddr=127.0.0.1
PartitionName=theirs Nodes=gpu-test Default=YES
"""


def test_uninstall_restores_the_previous_slurm(host, site):
    host.run("apt-get update; apt-get install -y --no-install-recommends munge slurmctld slurmd slurm-client")
    host.write("/etc/slurm/slurm.conf", BY_HAND)
    host.write("/etc/slurm/cgroup.conf", f"CgroupPlugin={'cgroup/v1' if host.release == '12' else 'disabled'}\n")
    site(replace_config=True).passed()
    site("-e", "gpunode_purge=true", playbook="playbooks/uninstall.yml").failed("a Slurm that was here before")
    site(playbook="playbooks/uninstall.yml").passed().said("Restore /etc/slurm/slurm.conf from")
    assert host.run("cat /etc/slurm/slurm.conf").stdout == BY_HAND
    assert host.run("ls /etc/slurm | grep -E 'gres|gpunode'", check=False).stdout == ""
    assert host.run("sinfo -h -o %P").stdout == "theirs*\n"
