"""The tests depend on their order."""

from hosts.lab import BORROW, BUILD_IMAGE
from hosts.playbook import IN_CLONE, play

TRY = "head -c0 /dev/nvidia0 /dev/nvidia1 2>&1"


def test_an_ordinary_user_runs_an_image_file_as_themselves(target):
    target.run(BUILD_IMAGE, user="alice")
    inside = target.run(f"{BORROW}; apptainer exec x.sif sh -c 'id -un; echo $APPTAINER_NAME'", user="alice")
    assert inside.stdout == "alice\nx.sif\n"
    assert target.run("find /opt/gpunode -perm -4000").stdout == ""


def test_a_container_in_a_job_cannot_open_the_other_gpu(target, systemd):
    play(target, "--tags=slurm", env=IN_CLONE).passed()
    job = f"{BORROW}; srun --gpus=1 apptainer exec --nv x.sif sh -c '{TRY}'"
    shown = target.run(job, user="alice", check=False).stdout
    assert (shown.count("Operation not permitted"), shown.count("No such device")) == (1, 1)


def test_uninstall_removes_the_command(target):
    play(target, playbook="playbooks/uninstall.yml", env=IN_CLONE).passed()
    assert target.run("command -v apptainer", check=False).returncode
