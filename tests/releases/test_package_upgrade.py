"""The package manager replaces Slurm with a newer release on a host that has jobs and accounting."""

from hosts import Sandbox, images, jobs, standin
from hosts.playbook import play

PACKAGES = ["slurmctld", "slurmd", "slurmdbd", "slurm-client"]
LAB = {"slurm_single_node_config": jobs.WIDE, "slurm_single_node_accounting": True}
FIELDS = "JobName,AllocTRES"


def upgrade(host, newer):
    host.put(images.upgrade_mirror(host.release, newer, PACKAGES), "/srv/newer")
    host.write("/etc/apt/sources.list.d/newer.list", "deb [trusted=yes] file:/srv/newer ./\n")
    install = f"apt-get install -y --no-install-recommends {' '.join(PACKAGES)}"
    host.run(f"apt-get update; DEBIAN_FRONTEND=noninteractive {install}")


def test_from_debian_13_to_sid_the_queue_and_the_history_are_kept():
    with Sandbox.temporary(release="13") as host:
        standin.install(host, 2)
        play(host, **LAB).passed()
        host.run("srun --job-name=earlier --gpus=1 true", user="alice")
        history, version = jobs.history(host, FIELDS), host.run("slurmd -V").stdout
        assert history[-1][1:3] == ["COMPLETED", "earlier"]
        with jobs.none_lost(host):
            upgrade(host, "sid")
            play(host, **LAB).passed()
        assert jobs.setting(host, "SLURM_VERSION") not in version
        assert jobs.history(host, FIELDS)[: len(history)] == history
        host.run("ls /var/backups/gpunode/slurmctld-24.11*.tar.gz /var/backups/gpunode/slurmdbd-24.11*.sql.gz")
        play(host, **LAB).passed().said("srun ran job")
