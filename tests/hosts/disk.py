"""A disk for Slurm's state that a test can fill."""

STATE = "/var/lib/slurm/slurmctld"


def mount_small(host, folder=STATE):
    host.run(f"mkdir -p {folder}; mount -t tmpfs -o size=16m,mode=755 tmpfs {folder}")


def fill(host, folder=STATE):
    host.run(f"cat /dev/zero >>{folder}/filler", check=False)


def free(host, folder=STATE):
    host.run(f"rm -f {folder}/filler")
