"""Each tag of site.yml does only its own part. The tests depend on their order."""

from hosts import standin
from hosts.playbook import play


def installed(host):
    return [name for name in ("munge", "slurmd") if host.run(f"dpkg -s {name}", check=False).returncode == 0]


def test_each_tag_works_alone(host):
    standin.install(host, 1)
    play(host, "--tags", "driver").passed().said("runs 1 GPU")
    assert installed(host) == []
    play(host, "--tags", "munge").passed()
    assert installed(host) == ["munge"]
    host.run("munge -n | unmunge", user="alice")
    assert "runs 1 GPU" not in play(host, "--tags", "slurm").passed().said("srun ran job").words


def test_a_tag_can_be_skipped(host):
    run = play(host, "--skip-tags", "munge,driver", gpunode_hardware="ofed,nvidia_driver").passed()
    assert "gpunode.hpc.munge" not in run.said("summary of RDMA", "srun ran job").output
    assert "runs 1 GPU" not in run.words


def test_the_tag_of_a_feature_needs_no_variable(host):
    run = play(host, "--tags", "mpi", openmpi_cuda_version="nonsense").failed("openmpi_cuda_version is 'nonsense'")
    assert "Plan slurm.conf" not in run.output
